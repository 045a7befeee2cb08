import { type EventData, jsonEvent, type RecordedEvent } from "@eventstore/db-client";
import { rootOf } from "../../../events/address.ts";
import type { Position } from "../../../events/commit.ts";
import type { Tombstone } from "../port.ts";
import { ERASED } from "../port.ts";
import { tombstoneAt } from "../tombstone.ts";
import type { Connection } from "./connection.ts";
import type { ErasedRoots } from "./erased-roots.ts";
import type { Names } from "./names.ts";
import { positionOfEvent } from "./positions.ts";
import { encode, headerOf } from "./records.ts";

const BLANK = "troupe.blanked";

/**
 * Truncates streams, so that the next scavenge deletes their events. A scavenge spares each stream's last event, so
 * each is first given one that holds nothing. That also turns away a writer that had the stream's old length.
 */
export class Eraser {
  readonly #connection: Connection;
  readonly #names: Names;
  readonly #erased: ErasedRoots;
  readonly #origin: Position;

  constructor(connection: Connection, names: Names, erased: ErasedRoots, origin: Position) {
    this.#connection = connection;
    this.#names = names;
    this.#erased = erased;
    this.#origin = origin;
  }

  async erase(tombstones: readonly Tombstone[]): Promise<void> {
    for (const tombstone of tombstones) {
      await this.#erased.add(tombstone.stream);
      await this.#bury(tombstone);
    }

    // A child that was still being written can have added a blob behind the scan, so it goes on from there.
    const roots = new Set(tombstones.map(({ stream }) => stream));
    for (let from = this.#origin; ; ) {
      const { streams, through } = await this.#streamsBelow(roots, from);
      if (streams.size === 0) return;

      for (const stream of streams) await this.blank(stream);
      from = through;
    }
  }

  /** For a child's stream or a blob's, by the server's name for it. */
  blank(stream: string): Promise<void> {
    return this.#endWith(stream, BLANK, () => [jsonEvent({ type: BLANK, data: {} })]);
  }

  #bury(tombstone: Tombstone): Promise<void> {
    const stream = this.#names.stream(tombstone.stream);
    return this.#endWith(stream, ERASED, (length) => encode(tombstoneAt(length + 1, tombstone)).records);
  }

  /** Makes an event of this type the stream's last, and its only one. */
  async #endWith(stream: string, type: string, make: (length: number) => EventData[]): Promise<void> {
    let last = await this.#connection.last(stream);

    for (; last?.type !== type; last = await this.#connection.last(stream)) {
      await this.#connection.append(stream, lengthTo(last), make(lengthTo(last)));
    }

    const settings = `$$${stream}`;
    const truncation = jsonEvent({ type: "$metadata", data: { $tb: Number(last.revision) } });
    while (!(await this.#connection.append(settings, lengthTo(await this.#connection.last(settings)), [truncation])));
  }

  /** The server has no index of streams by prefix, and a lost race leaves blobs that no commit names. */
  async #streamsBelow(roots: Set<string>, from: Position): Promise<{ streams: Set<string>; through: Position }> {
    const streams = new Set<string>();
    let through = from;

    await this.#connection.scanAll(from, (record) => {
      through = positionOfEvent(record);
      const root = through === from ? undefined : this.#rootAbove(record);
      if (root !== undefined && roots.has(root)) streams.add(record.streamId);
      return true;
    });
    return { streams, through };
  }

  #rootAbove(record: RecordedEvent): string | undefined {
    if (record.streamId.startsWith(this.#names.blobs)) return (record.metadata as { root?: string } | undefined)?.root;

    const stream = record.streamId.startsWith(this.#names.commits) ? headerOf(record)?.commit.stream : undefined;
    return stream?.includes("/") ? rootOf(stream) : undefined;
  }
}

function lengthTo(last: RecordedEvent | undefined): number {
  return last ? Number(last.revision) + 1 : 0;
}
