// A database that restarts should cost a pause, and not fail whoever was reading from it.
import { setMaxListeners } from "node:events";
import { isProblem, Problem } from "../../commands/problem.ts";
import { type Clock, pauseAfter, sleep } from "../../infra/clock/port.ts";
import type { Log } from "../../infra/log/port.ts";
import type { Views } from "../../infra/views/port.ts";

const PATIENCE = 60_000;
const PAUSES = { first: 25, longest: 1000 };

/** Asks again while a server cannot be reached, for a minute or until it is told to give up. */
export class Patience {
  readonly #clock: Clock;
  readonly #over = new AbortController();
  /** What it is waiting out just now. */
  outage: Problem | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
    setMaxListeners(0, this.#over.signal);
  }

  async with<Result>(work: () => Promise<Result>): Promise<Result> {
    const { signal } = this.#over;

    for (let failures = 0, waited = 0; ; failures++) {
      try {
        const result = await work();
        if (waited > 0) this.outage = undefined;
        return result;
      } catch (error) {
        // A login that has stopped working is this process's trouble, and no fault of the command in hand.
        if (isProblem(error, "invalid")) throw new Problem("storage", error.message);
        if (!isProblem(error, "unavailable") || waited >= PATIENCE || signal.aborted) throw error;

        const pause = pauseAfter(failures, PAUSES);
        waited += pause;
        this.outage = error;
        await sleep(this.#clock, pause, signal);
      }
    }
  }

  /** From now on an outage is an error at once, so that a close does not wait for a server. */
  giveUp(): void {
    this.#over.abort();
  }
}

export function patientLog(log: Log, patience: Patience): Log {
  return {
    id: log.id,
    append: (commit, blobs) => patience.with(() => log.append(commit, blobs)),
    erase: (tombstones) => patience.with(() => log.erase(tombstones)),
    read: (stream, after) => patience.with(() => log.read(stream, after)),
    readAll: (after, options) => patience.with(() => log.readAll(after, options)),
    head: () => patience.with(() => log.head()),
    blob: (root, hash) => patience.with(() => log.blob(root, hash)),
    watch: (listener) => log.watch(listener),
    close: () => log.close(),
  };
}

export function patientViews(views: Views, patience: Patience): Views {
  return {
    isShared: views.isShared,
    prepare: (schema, source) => patience.with(() => views.prepare(schema, source)),
    reset: (schema) => patience.with(() => views.reset(schema)),
    checkpoint: (schema) => patience.with(() => views.checkpoint(schema)),
    write: (...given) => patience.with(() => views.write(...given)),
    stored: () => patience.with(() => views.stored()),
    drop: (schema) => patience.with(() => views.drop(schema)),
    replace: (schema, draft) => patience.with(() => views.replace(schema, draft)),
    purge: (effort) => views.purge(effort),
    select: (table, query) => patience.with(() => views.select(table, query)),
    // Patience would take a user's wrong query for a wrong login.
    query: (...given) => views.query(...given),
    close: () => views.close(),
  };
}
