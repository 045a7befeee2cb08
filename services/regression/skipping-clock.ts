import type { Cancel, Clock } from "../../infra/clock/port.ts";

/** Real time, which can be put forward past a workflow's sleep. Tasks that are already set keep their delay. */
export class SkippingClock implements Clock {
  readonly #real: Clock;
  skipped = 0;

  constructor(real: Clock) {
    this.#real = real;
  }

  now(): number {
    return this.#real.now() + this.skipped;
  }

  after(milliseconds: number, task: () => void, options?: { background?: boolean }): Cancel {
    return this.#real.after(milliseconds, task, options);
  }

  skipTo(time: number): void {
    this.skipped += Math.max(0, time - this.now());
  }
}
