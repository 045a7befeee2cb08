import { setMaxListeners } from "node:events";

interface Waiter {
  share: number;
  admit(): void;
}

/** Lets work run while its shares fit, in order of arrival. Work that asks for more than there is runs alone. */
export class Allowance {
  readonly #total: number;
  readonly #waiting = new Set<Waiter>();
  #used = 0;

  constructor(total: number) {
    this.#total = total;
  }

  async spend<Result>(amount: number, signal: AbortSignal | undefined, work: () => Promise<Result>): Promise<Result> {
    const share = Math.min(amount, this.#total);
    signal?.throwIfAborted();

    if (this.#waiting.size === 0 && this.#fits(share)) this.#used += share;
    else await this.#turn(share, signal);

    try {
      return await work();
    } finally {
      this.#used -= share;
      this.#admitNext();
    }
  }

  #fits(share: number): boolean {
    return this.#used + share <= this.#total;
  }

  #turn(share: number, signal: AbortSignal | undefined): Promise<void> {
    // Any number of waiters may share a signal, which Node would report as a leak.
    if (signal) setMaxListeners(0, signal);

    return new Promise((resolve, reject) => {
      const leave = (): void => {
        this.#waiting.delete(waiter);
        this.#admitNext();
        reject(signal?.reason);
      };
      const admit = (): void => {
        signal?.removeEventListener("abort", leave);
        resolve();
      };
      const waiter: Waiter = { share, admit };

      this.#waiting.add(waiter);
      signal?.addEventListener("abort", leave, { once: true });
    });
  }

  #admitNext(): void {
    for (const waiter of this.#waiting) {
      if (!this.#fits(waiter.share)) return;

      this.#waiting.delete(waiter);
      this.#used += waiter.share;
      waiter.admit();
    }
  }
}
