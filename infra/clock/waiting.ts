// Ways to stop waiting. Only the waiting ends: the work is for the caller to stop.
import type { Clock } from "./port.ts";

/** Rejects with the signal's reason as soon as it aborts. The work is not started if it already has. */
export async function abortable<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
  signal.throwIfAborted();

  return new Promise((resolve, reject) => {
    const stop = (): void => reject(signal.reason);
    signal.addEventListener("abort", stop);

    void work()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", stop));
  });
}

/** Rejects with the error that `overdue` makes, unless the work has settled in time. */
export function within<Result>(
  clock: Clock,
  milliseconds: number,
  work: Promise<Result>,
  overdue: (milliseconds: number) => Error,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(milliseconds, () => reject(overdue(milliseconds)));
    work.finally(cancel).then(resolve, reject);
  });
}

/** Gives `late` in place of a result that does not come in time. */
export function orElse<Result>(
  clock: Clock,
  milliseconds: number,
  work: Promise<Result>,
  late: Result,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(milliseconds, () => resolve(late));
    work.finally(cancel).then(resolve, reject);
  });
}
