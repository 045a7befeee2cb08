import type { Logged, Position } from "../../../events/commit.ts";
import { type Envelope, envelopesOf } from "../../../events/envelope.ts";
import type { Decoder } from "../../kernel/codec.ts";

const MOST_REMEMBERED = 1000;

/** Decodes commits. Subscribers who are at the same large one share a copy, for as long as any of them holds it. */
export class Envelopes {
  readonly #decoder: Decoder;
  readonly #held = new Map<Position, Promise<Envelope[]> | WeakRef<Envelope[]>>();

  constructor(decoder: Decoder) {
    this.#decoder = decoder;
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
    return envelopesOf(await this.#decoder.read(commit));
  }
}
