/** Work that a drain must wait for. Whoever adds it deals with its errors. */
export class InFlight {
  readonly #work = new Set<Promise<unknown>>();

  get size(): number {
    return this.#work.size;
  }

  add(work: Promise<unknown>, onEnd?: () => void): void {
    const end = (): void => {
      this.#work.delete(work);
      onEnd?.();
    };

    this.#work.add(work);
    work.then(end, end);
  }

  async ended(): Promise<void> {
    while (this.#work.size > 0) await Promise.allSettled(this.#work);
  }
}
