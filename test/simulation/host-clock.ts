import type { Clock } from "../../infra/clock/port.ts";

/** All that a host does waits for its clock, so stopping that stops the host. */
export class HostClock implements Clock {
  /** How far its time of day is from the true one. As on a real machine, that moves no timeout. */
  offset = 0;
  isStopped = false;
  readonly #truth: Clock;
  #thawsAt = 0;

  constructor(truth: Clock) {
    this.#truth = truth;
  }

  get isFrozen() {
    return this.#truth.now() < this.#thawsAt;
  }

  now() {
    return this.#truth.now() + this.offset;
  }

  after(milliseconds: number, task: () => void) {
    const run = () => {
      if (this.isStopped) return;

      if (this.isFrozen) cancel = this.#truth.after(this.#thawsAt - this.#truth.now(), run);
      else task();
    };

    let cancel = this.#truth.after(milliseconds, run);
    return () => cancel();
  }

  freeze(milliseconds: number) {
    this.#thawsAt = this.#truth.now() + milliseconds;
  }
}
