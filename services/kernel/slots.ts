/** A host's capacity. An actor holds a slot while it has calls in flight, so one that waits for a child holds none. */
export class Slots {
  readonly #capacity: number;
  readonly #held = new Set<string>();
  /** Those that found none free, oldest first. Any other host may take them meanwhile. */
  readonly #waiting = new Set<string>();

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** How many new actors could start at once. */
  get room(): number {
    return this.#capacity - this.#held.size - this.#waiting.size;
  }

  take(stream: string): boolean {
    const isFree = this.#held.has(stream) || this.#held.size < this.#capacity;

    this.#waiting.delete(stream);
    (isFree ? this.#held : this.#waiting).add(stream);
    return isFree;
  }

  release(stream: string): void {
    this.#held.delete(stream);
  }

  isWaiting(stream: string): boolean {
    return this.#waiting.has(stream);
  }

  stopWaiting(stream: string): void {
    this.#waiting.delete(stream);
  }

  /** Takes out the actor whose turn it is, if a slot is free. */
  next(): string | undefined {
    const [first] = this.#held.size < this.#capacity ? this.#waiting : [];
    if (first !== undefined) this.#waiting.delete(first);
    return first;
  }
}
