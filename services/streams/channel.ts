/**
 * A bounded queue from one producer to one consumer. A full channel holds the producer back, and a consumer
 * that leaves its loop cancels it.
 */
export class Channel<Item> implements AsyncIterable<Item> {
  readonly #capacity: number;
  readonly #items: Item[] = [];
  readonly #cancelled = new AbortController();
  #end: { error?: unknown } | undefined;
  #waiters: (() => void)[] = [];

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** Aborted once nobody is reading any more. */
  get signal(): AbortSignal {
    return this.#cancelled.signal;
  }

  /** For a producer that must never wait. False means that the item was not taken. */
  offer(item: Item): boolean {
    if (this.#isOver || this.#items.length >= this.#capacity) return false;

    this.#items.push(item);
    this.#notify();
    return true;
  }

  /** Waits for room. False means that the channel is over, and the producer should stop. */
  async push(item: Item): Promise<boolean> {
    while (!this.offer(item)) {
      if (this.#isOver) return false;
      await this.#changed();
    }
    return true;
  }

  /** The consumer gets what is left, and then the error if there is one. */
  close(error?: unknown): void {
    this.#end ??= { error };
    this.#notify();
  }

  cancel(): void {
    this.#items.length = 0;
    this.#cancelled.abort();
    this.#notify();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Item> {
    try {
      while (this.#items.length > 0 || !this.#isOver) {
        if (this.#items.length === 0) {
          await this.#changed();
          continue;
        }

        const item = this.#items.shift() as Item;
        this.#notify();
        yield item;
      }
      if (this.#end?.error !== undefined && !this.signal.aborted) throw this.#end.error;
    } finally {
      this.cancel();
    }
  }

  get #isOver(): boolean {
    return this.#end !== undefined || this.signal.aborted;
  }

  #changed(): Promise<void> {
    return new Promise((resolve) => this.#waiters.push(resolve));
  }

  #notify(): void {
    const waiters = this.#waiters;
    this.#waiters = [];
    for (const wake of waiters) wake();
  }
}
