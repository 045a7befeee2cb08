// A database that restarts should cost a pause, and not fail whoever was reading from it.
import { isProblem, Problem } from "../../commands/problem.ts";
import { type Clock, sleep } from "../../infra/clock/port.ts";
import type { Log } from "../../infra/log/port.ts";
import type { Views } from "../../infra/views/port.ts";

const PATIENCE = 60_000;
const LONGEST_PAUSE = 1000;

export type Patience = <Result>(work: () => Promise<Result>) => Promise<Result>;

/** Asks again while the server cannot be reached, for a minute or until `signal` aborts. */
export function patience(clock: Clock, signal: AbortSignal): Patience {
  return async (work) => {
    for (let waited = 0, pause = 25; ; waited += pause, pause = Math.min(2 * pause, LONGEST_PAUSE)) {
      try {
        return await work();
      } catch (error) {
        // A login that has stopped working is this process's trouble, and no fault of the command in hand.
        if (isProblem(error, "invalid")) throw new Problem("storage", error.message);
        if (!isProblem(error, "unavailable") || waited >= PATIENCE || signal.aborted) throw error;
        await sleep(clock, pause, signal);
      }
    }
  };
}

export function patientLog(log: Log, patiently: Patience): Log {
  return {
    id: log.id,
    append: (commit, blobs) => patiently(() => log.append(commit, blobs)),
    read: (stream, after) => patiently(() => log.read(stream, after)),
    readAll: (after, options) => patiently(() => log.readAll(after, options)),
    head: () => patiently(() => log.head()),
    blob: (root, hash) => patiently(() => log.blob(root, hash)),
    watch: (listener) => log.watch(listener),
    close: () => log.close(),
  };
}

export function patientViews(views: Views, patiently: Patience): Views {
  return {
    isShared: views.isShared,
    prepare: (schema, source) => patiently(() => views.prepare(schema, source)),
    reset: (schema) => patiently(() => views.reset(schema)),
    checkpoint: (schema) => patiently(() => views.checkpoint(schema)),
    write: (schema, from, to, puts) => patiently(() => views.write(schema, from, to, puts)),
    select: (table, query) => patiently(() => views.select(table, query)),
    close: () => views.close(),
  };
}
