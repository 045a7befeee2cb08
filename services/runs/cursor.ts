import { isWithin, rootOf } from "../../events/address.ts";
import type { Logged, Position } from "../../events/commit.ts";
import { commitPosition, type Envelope, envelopesOf } from "../../events/envelope.ts";
import type { Log } from "../../infra/log/port.ts";
import type { Decoder } from "../kernel/codec.ts";
import { readUnlessErased } from "../projections/tombstones.ts";

interface Parts {
  log: Log;
  decoder: Decoder;
}

/** A reader's place among the events of one stream's tree, or of the whole log. */
export class Cursor {
  readonly #parts: Parts;
  readonly #stream: string | undefined;
  /** The last event that had been seen at the start. Its commit may hold later ones. */
  readonly #after: Position;
  /** The last commit that has been read since. */
  commit: Position | undefined;

  constructor(parts: Parts, after: Position, stream?: string) {
    this.#parts = parts;
    this.#after = after;
    this.#stream = stream;
  }

  /** The events of the next page of commits, or undefined at the end. They are decoded as they are asked for. */
  async nextPage(): Promise<AsyncIterable<Envelope> | undefined> {
    const root = this.#stream === undefined ? undefined : rootOf(this.#stream);
    const from = this.commit ?? commitPosition(this.#after);

    const page = await this.#parts.log.readAll(from, { root, isInclusive: this.commit === undefined });
    return page.length > 0 ? this.#eventsIn(page) : undefined;
  }

  async *#eventsIn(page: Logged[]): AsyncGenerator<Envelope> {
    for (const commit of page) {
      this.commit = commit.position;
      if (this.#stream !== undefined && !isWithin(commit.stream, this.#stream)) continue;

      const read = await readUnlessErased(commit, this.#parts);
      if (read) yield* envelopesOf(read).filter(({ position }) => position > this.#after);
    }
  }
}
