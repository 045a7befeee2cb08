import { createHash } from "node:crypto";
import { explain } from "../../commands/validation.ts";
import { actorEvents } from "../../events/actor.ts";
import { rootOf } from "../../events/address.ts";
import type { Logged, StoredEvent } from "../../events/commit.ts";
import type { BareEvent } from "../../events/envelope.ts";
import type { JsonObject } from "../../events/json.ts";
import { lookUp, type Schemas, type Versioned } from "../../events/schemas.ts";
import type { Log } from "../../infra/log/port.ts";

/** A field whose JSON is longer than this is kept once per root, as a blob. */
const MOST_INLINE = 2048;

export type Scrub = (text: string) => string;

export interface Encoded {
  stored: StoredEvent;
  /** What a replay will fold, so that live state cannot differ from it. */
  event: BareEvent;
  blobs: [hash: string, text: string][];
  characters: number;
}

export function digest(text: string, length: number): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, length);
}

export function encode({ type, data }: BareEvent, schemas: Schemas, scrub: Scrub): Encoded {
  const entry = entryFor(type, schemas);
  const text = JSON.stringify(data ?? {}, (_key, value) =>
    typeof value === "string" ? scrub(value) : value,
  );
  const plain: JsonObject = JSON.parse(text);

  const stored: StoredEvent = { type, data: plain };
  if (entry.upcasters.length > 0) stored.v = entry.upcasters.length + 1;

  const event = { type, data: validate(type, entry, plain) };
  const blobs = text.length > MOST_INLINE ? moveLargeFields(stored) : [];
  return { stored, event, blobs, characters: text.length };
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

    const hash = digest(text, 32);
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

  /** Events of a kind that `schemasOf` does not know are given as they were stored. */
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

  /** Throws if today's code cannot read the event. */
  decode(kind: string, { type, v = 1, data }: StoredEvent): BareEvent {
    const schemas = this.#schemasOf(kind);
    if (!schemas) return { type, data };

    const entry = entryFor(type, schemas);
    if (v > entry.upcasters.length + 1)
      throw new Error(`event "${type}" was written by newer code (version ${v})`);

    const upcast = entry.upcasters.slice(v - 1).reduce<unknown>((old, next) => next(old as never), data);
    return { type, data: validate(type, entry, upcast) };
  }

  /** For readers, who should see even the events that would quarantine an actor: those come as stored. */
  async read(commit: Logged): Promise<Logged<BareEvent>> {
    const events = (await this.inflate(commit)).events.map((event) => {
      try {
        return this.decode(commit.kind, event);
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

function validate(type: string, { schema }: Versioned, data: unknown): JsonObject {
  const checked = schema.safeParse(data);
  if (!checked.success) throw new Error(`event "${type}": ${explain(checked.error, schema, data)}`);
  return checked.data as JsonObject;
}
