/**
 * A bounded queue between a producer that must never wait and a consumer that may be slow. Leaving the
 * consumer's loop cancels it.
 */
export class Channel<Item> implements AsyncIterable<Item> {
  readonly #capacity: number;
  readonly #onEnd: () => void;
  #items: Item[] = [];
  #isClosed = false;
  #wake: (() => void) | undefined;

  /** `onEnd` is called once, when no more will be taken: the producer should stop. */
  constructor(capacity: number, onEnd: () => void) {
    this.#capacity = capacity;
    this.#onEnd = onEnd;
  }

  /** False means that the item was not taken, because the channel is full or closed. */
  offer(item: Item): boolean {
    if (this.#isClosed || this.#items.length >= this.#capacity) return false;

    this.#items.push(item);
    this.#wake?.();
    return true;
  }

  /** The consumer still gets what is queued. */
  close(): void {
    if (this.#isClosed) return;

    this.#isClosed = true;
    this.#onEnd();
    this.#wake?.();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Item> {
    try {
      while (this.#items.length > 0 || !this.#isClosed) {
        if (this.#items.length > 0) yield this.#items.shift() as Item;
        else await this.#arrival();
      }
    } finally {
      this.#items = [];
      this.close();
    }
  }

  #arrival(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }
}
