import { setImmediate as nextTurn } from "node:timers/promises";
import type { Cancel, Clock } from "../../infra/clock/port.ts";

const START = Date.UTC(2030, 0, 1);

/** Lets all that is not waiting for a clock happen. A turn that commits can lead to another, so it takes several. */
export async function settle(turns = 30): Promise<void> {
  for (let turn = 0; turn < turns; turn++) await nextTurn();
}

/** Time that moves only when a test moves it. */
export class VirtualClock implements Clock {
  #now = START;
  #tasks: { at: number; task: () => void }[] = [];

  get elapsed(): number {
    return this.#now - START;
  }

  now(): number {
    return this.#now;
  }

  after(milliseconds: number, task: () => void): Cancel {
    const entry = { at: this.#now + Math.max(0, milliseconds), task };
    this.#tasks.splice(this.#tasks.findLastIndex(({ at }) => at <= entry.at) + 1, 0, entry);

    return () => {
      this.#tasks = this.#tasks.filter((other) => other !== entry);
    };
  }

  /** Moves to the next task, and runs it. */
  step(): void {
    const next = this.#tasks.shift();
    if (!next) throw new Error("nothing is waiting for the clock");

    this.#now = Math.max(this.#now, next.at);
    next.task();
  }

  /** Moves on a task at a time, so that each sees its own time. */
  async advance(milliseconds: number, turns?: number): Promise<void> {
    let isThere = false;
    this.after(milliseconds, () => {
      isThere = true;
    });

    await settle(turns);
    while (!isThere) {
      this.step();
      await settle(turns);
    }
  }

  /** Leaps, as for a machine that was asleep: whatever fell due meanwhile runs late. It takes no longer for a year. */
  async jump(milliseconds: number): Promise<void> {
    await settle();
    this.#now += milliseconds;
    await this.advance(0);
  }

  /** Moves on, a task at a time, until the promise settles. */
  async until<Result>(promise: Promise<Result>, turns?: number): Promise<Result> {
    let isSettled = false;
    const mark = (): void => {
      isSettled = true;
    };
    promise.then(mark, mark);

    for (await settle(turns); !isSettled; await settle(turns)) this.step();
    return promise;
  }
}
