import { type Clock, sleep } from "../../../infra/clock/port.ts";
import { Allowance } from "../bounds/allowance.ts";

/** Spaces out the requests to one origin, whoever makes them. */
export class Pace {
  readonly #clock: Clock;
  readonly #queue = new Allowance(1);
  #last = -Infinity;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Resolves `gap` milliseconds after the turn before. A caller that gives up uses no turn. */
  turn(gap: number, signal?: AbortSignal): Promise<void> {
    return this.#queue.spend(1, signal, async () => {
      // Never longer than the gap, in case the clock has been put back.
      const wait = Math.min(gap, this.#last + gap - this.#clock.now());
      if (wait > 0) await sleep(this.#clock, Math.ceil(wait), signal);

      signal?.throwIfAborted();
      this.#last = this.#clock.now();
    });
  }
}
