import { setImmediate as nextTurn } from "node:timers/promises";
import type { Clock } from "../../infra/clock/port.ts";

const START = Date.UTC(2030, 0, 1);

/** Lets all that is not waiting for a clock happen. A turn that commits can lead to another, so it takes several. */
export async function settle(turns = 30) {
  for (let turn = 0; turn < turns; turn++) await nextTurn();
}

/** Time that moves only when a test moves it. */
export class VirtualClock implements Clock {
  #now = START;
  #tasks: { at: number; task: () => void }[] = [];

  get elapsed() {
    return this.#now - START;
  }

  now() {
    return this.#now;
  }

  after(milliseconds: number, task: () => void) {
    const entry = { at: this.#now + Math.max(0, milliseconds), task };
    this.#tasks.splice(this.#tasks.findLastIndex(({ at }) => at <= entry.at) + 1, 0, entry);

    return () => {
      this.#tasks = this.#tasks.filter((other) => other !== entry);
    };
  }

  /** Moves to the next task, and runs it. */
  step() {
    const next = this.#tasks.shift();
    if (!next) throw new Error("nothing is waiting for the clock");

    this.#now = next.at;
    next.task();
  }

  async advance(milliseconds: number, turns?: number) {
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

  /** Moves on, a task at a time, until the promise settles. */
  async until<Result>(promise: Promise<Result>, turns?: number) {
    let isSettled = false;
    const mark = () => {
      isSettled = true;
    };
    promise.then(mark, mark);

    for (await settle(turns); !isSettled; await settle(turns)) this.step();
    return promise;
  }
}
