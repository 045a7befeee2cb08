import type { Logged, Position } from "../../../events/commit.ts";
import { type Envelope, envelopesOf } from "../../../events/envelope.ts";
import type { Log } from "../../../infra/log/port.ts";
import type { Decoder } from "../../kernel/codec.ts";
import { readUnlessErased } from "../../projections/tombstones.ts";

const MOST_REMEMBERED = 1000;

interface Parts {
  log: Log;
  decoder: Decoder;
}

/** Decodes commits. Subscribers who are at the same large one share a copy, for as long as any of them holds it. */
export class Envelopes {
  readonly #parts: Parts;
  readonly #held = new Map<Position, Promise<Envelope[]> | WeakRef<Envelope[]>>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async of(commit: Logged): Promise<Envelope[]> {
    const { position, events } = commit;
    if (!events.some(({ blobs }) => blobs)) return this.#decode(commit);

    const held = this.#held.get(position);
    const shared = held instanceof WeakRef ? held.deref() : held;
    if (shared) return shared;

    const decoding = this.#decode(commit);
    if (this.#held.size >= MOST_REMEMBERED) this.#held.clear();
    this.#held.set(position, decoding);

    const envelopes = await decoding.finally(() => this.#held.delete(position));
    this.#held.set(position, new WeakRef(envelopes));
    return envelopes;
  }

  async #decode(commit: Logged): Promise<Envelope[]> {
    const read = await readUnlessErased(commit, this.#parts);
    return read ? envelopesOf(read) : [];
  }
}
