import { hash as hashOf } from "node:crypto";
import { explain } from "../../commands/validation.ts";
import { actorEvents } from "../../events/actor.ts";
import { rootOf } from "../../events/address.ts";
import type { Commit, Logged, StoredEvent } from "../../events/commit.ts";
import type { BareEvent } from "../../events/envelope.ts";
import type { JsonObject } from "../../events/json.ts";
import { lookUp, type Schemas, type Versioned } from "../../events/schemas.ts";
import { type Blobs, Erased, isErased, type Log } from "../../infra/log/port.ts";
import { plainCopyOf, type Scrub } from "./plain.ts";
import { shareDefinition } from "./sharing.ts";

/** A field whose JSON is longer than this is kept once per root, as a blob. */
const MOST_INLINE = 2048;

export interface Encoded {
  stored: StoredEvent;
  /** What a replay will fold, so that live state cannot differ from it. */
  event: BareEvent;
  blobs: [hash: string, text: string][];
  characters: number;
}

export interface Sealed {
  commit: Commit;
  blobs: Blobs;
}

export function digest(text: string, length: number): string {
  return hashOf("sha256", text, "base64url").slice(0, length);
}

/** A digest in letters and digits alone, so that it can be typed, and never looks like a flag. */
export function typeableId(seed: string, length: number): string {
  return digest(seed, 43)
    .toLowerCase()
    .replace(/[^a-z0-9]/g, "")
    .slice(0, length);
}

export function encode({ type, data }: BareEvent, schemas: Schemas, scrub: Scrub): Encoded {
  const entry = entryFor(type, schemas);
  const { plain, characters } = plainCopyOf(data ?? {}, scrub);

  const stored: StoredEvent = { type, data: plain };
  if (entry.upcasters.length > 0) stored.v = entry.upcasters.length + 1;

  const event = { type, data: validate(type, entry, plain) };
  const blobs = characters > MOST_INLINE ? moveLargeFields(stored) : [];
  return { stored, event, blobs, characters };
}

export function blobName(text: string): string {
  return digest(text, 32);
}

/** Undoes `inflate`. */
export function deflated({ position: _, ...whole }: Logged): Sealed {
  const events = whole.events.map((event) => ({ ...event }));
  return { commit: { ...whole, events }, blobs: new Map(events.flatMap(moveLargeFields)) };
}

function moveLargeFields(stored: StoredEvent): Encoded["blobs"] {
  const blobs: Encoded["blobs"] = [];
  const inline: JsonObject = {};

  for (const [field, value] of Object.entries(stored.data)) {
    const text = JSON.stringify(value);
    if (text.length <= MOST_INLINE) {
      inline[field] = value;
      continue;
    }

    const hash = blobName(text);
    stored.blobs = { ...stored.blobs, [field]: hash };
    blobs.push([hash, text]);
  }

  stored.data = inline;
  return blobs;
}

/** The one way that stored events are read: blobs inflated, old versions upcast, and shapes checked. */
export class Decoder {
  readonly #log: Log;
  readonly #schemasOf: (kind: string) => Schemas | undefined;

  constructor(log: Log, schemasOf: (kind: string) => Schemas | undefined) {
    this.#log = log;
    this.#schemasOf = schemasOf;
  }

  /** Puts blobs back into a commit's events. It is apart from `decode` because only this can be retried. */
  async inflate(commit: Logged): Promise<Logged> {
    if (!commit.events.some((event) => event.blobs)) return commit;

    const events = commit.events.map((event) => this.#inflate(rootOf(commit.stream), event));
    return { ...commit, events: await Promise.all(events) };
  }

  /** For an actor's own fold. It throws if today's code cannot read the event. */
  decode(kind: string, stored: StoredEvent): BareEvent {
    const entry = entryFor(stored.type, this.#schemasOf(kind) ?? {});
    return { type: stored.type, data: validate(stored.type, entry, upcast(stored, entry)) };
  }

  /** Whether `read` would give a commit's events just as they are stored, as it does with most. */
  isCurrent({ kind, events }: Logged): boolean {
    const schemas = this.#schemasOf(kind) ?? {};
    return events.every(({ type, v, blobs }) => !blobs && !v && !lookUp(schemas, type)?.upcasters.length);
  }

  /** For readers, who should see even events that today's code cannot read. Those come as they were stored. */
  async read(commit: Logged): Promise<Logged<BareEvent>> {
    const schemas = this.#schemasOf(commit.kind) ?? {};

    const events = (await this.inflate(commit)).events.map((event) => {
      try {
        return { type: event.type, data: upcast(event, entryFor(event.type, schemas)) as JsonObject };
      } catch {
        return { type: event.type, data: event.data };
      }
    });

    return { ...commit, events };
  }

  async #inflate(root: string, { blobs = {}, ...event }: StoredEvent): Promise<StoredEvent> {
    const data = { ...event.data };

    for (const [field, hash] of Object.entries(blobs)) {
      const text = await this.#log.blob(root, hash);
      if (text === undefined && (await isErased(this.#log, root))) throw new Erased(root);
      if (text === undefined) throw new Error(`the log has lost "${field}" of a "${event.type}" event`);
      data[field] = JSON.parse(text);
    }

    return { ...event, data };
  }
}

function entryFor(type: string, schemas: Schemas): Versioned {
  const entry = lookUp(schemas, type) ?? lookUp(actorEvents, type);
  if (!entry) throw new Error(`event "${type}" is not among the actor's events`);
  return entry;
}

function upcast({ type, v = 1, data }: StoredEvent, { upcasters }: Versioned): unknown {
  if (v > upcasters.length + 1) throw new Error(`event "${type}" was written by newer code (version ${v})`);
  return upcasters.slice(v - 1).reduce<unknown>((old, next) => next(old as never), data);
}

function validate(type: string, { schema }: Versioned, data: unknown): JsonObject {
  const checked = schema.safeParse(data);
  if (!checked.success) throw new Error(`event "${type}": ${explain(checked.error, schema, data)}`);

  shareDefinition(checked.data as JsonObject, schema);
  return checked.data as JsonObject;
}
