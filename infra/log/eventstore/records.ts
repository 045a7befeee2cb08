// A commit as the server's events. It always takes one for each version that it adds, so an event's revision is
// its version less one. The last of them carries the header, and its position is the commit's.
import type { JSONEventData, RecordedEvent } from "@eventstore/db-client";
import { Problem } from "../../../commands/problem.ts";
import { idOf } from "../../../events/address.ts";
import { type Commit, type Position, type StoredEvent, versionBefore } from "../../../events/commit.ts";
import type { JsonObject } from "../../../events/json.ts";
import type { Notice } from "../port.ts";
import { uuidOf } from "./names.ts";

/** The server takes 1 MiB in one append. The margins cover the ways in which its versions count. */
const MOST_BYTES = 960 * 1024;
const BYTES_PER_EVENT = 32;

const MARKER: StoredEvent = { type: "troupe.committed", data: {} };
const STAND_IN: StoredEvent = { type: "troupe.spilled", data: {} };
/** The server keeps types that begin with "$" for itself. */
const PLAIN_TYPE = /^\w[\w.:/-]{0,199}$/;

export interface Header {
  /** The commit without its events. Of a spilled one, only these fields are here. */
  commit: Pick<Commit, "id" | "stream" | "version" | "kind" | "owner" | "wake">;
  events: number;
  /** The length of the whole commit as JSON. */
  characters: number;
  /** The hash of the blob that holds the whole commit, if it was too large for one append. */
  spill?: string;
}

type Metadata = Partial<Omit<StoredEvent, "data">> & { troupe?: Header };

export interface Encoded {
  records: JSONEventData[];
  /** A blob that must be stored first. */
  spill?: [hash: string, text: string];
}

export function encode(commit: Commit): Encoded {
  const { events, ...rest } = commit;
  const text = JSON.stringify(commit);
  const counts = { events: events.length, characters: text.length };

  const records = recordsOf(commit, events.length > 0 ? events : [MARKER], { commit: rest, ...counts });
  return fits(records) ? { records } : spilled(commit, text);
}

function spilled(commit: Commit, text: string): Encoded {
  const { id, stream, version, kind, owner, wake, events } = commit;
  const spill = `commit-${uuidOf(stream, id)}`;
  const counts = { events: events.length, characters: text.length };

  const standIns = Array<StoredEvent>(version - versionBefore(commit)).fill(STAND_IN);
  const records = recordsOf(commit, standIns, { commit: { id, stream, version, kind, owner, wake }, ...counts, spill });
  if (fits(records)) return { records, spill: [spill, text] };

  const cause = `${events.length} events at once are more than EventStoreDB takes in one append`;
  throw new Problem("storage", `"${idOf(stream)}" cannot be written: ${cause}. Keep a decision below 15,000 events.`);
}

function recordsOf({ id, stream }: Commit, events: StoredEvent[], header: Header): JSONEventData[] {
  return events.map(({ type, data, ...rest }, index) => {
    const isPlain = PLAIN_TYPE.test(type);
    const metadata: Metadata = { ...rest };
    if (!isPlain) metadata.type = type;
    if (index === events.length - 1) metadata.troupe = header;

    return {
      id: uuidOf(stream, id, index),
      contentType: "application/json",
      type: isPlain ? type : "troupe.escaped",
      data,
      metadata: Object.keys(metadata).length > 0 ? metadata : undefined,
    };
  });
}

function fits(records: JSONEventData[]): boolean {
  const bytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value) ?? "");
  const sizes = records.map(({ type, data, metadata }) => 2 * type.length + bytes(data) + bytes(metadata));

  return sizes.reduce((sum, size) => sum + size + BYTES_PER_EVENT, 0) <= MOST_BYTES;
}

export function headerOf(record: RecordedEvent): Header | undefined {
  return (record.metadata as Metadata | undefined)?.troupe;
}

/** For a commit that did not spill. */
export function decode({ commit, events }: Header, records: RecordedEvent[]): Commit {
  return { ...(commit as Omit<Commit, "events">), events: events === 0 ? [] : records.map(eventOf) };
}

function eventOf({ type, data, metadata }: RecordedEvent): StoredEvent {
  const { troupe: _header, ...rest } = (metadata ?? {}) as Metadata;
  return { type, data: data as JsonObject, ...rest };
}

export function noticeOf({ commit: { stream, version, kind, owner, wake } }: Header, position: Position): Notice {
  return { position, stream, version, kind, owner, idle: wake !== 0 };
}
