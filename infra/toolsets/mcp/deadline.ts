// Ways to stop waiting.
import { Problem } from "../../../commands/problem.ts";
import { formatDuration } from "../../../events/duration.ts";
import type { Clock } from "../../clock/port.ts";

export class Overdue extends Error {}

/** Only the waiting ends. The work is for the caller to stop. */
export function within<Result>(time: number, clock: Clock, work: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(time, () =>
      reject(new Overdue(`The server did not answer in ${formatDuration(time)}.`)),
    );
    void work.then(resolve, reject).finally(cancel);
  });
}

/** For what comes before a request is sent, when a stop leaves nothing in doubt. */
export function unlessStopped<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(unsent());

    if (signal?.aborted) stop();
    signal?.addEventListener("abort", stop);
    void work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", stop));
  });
}

export function unsent(): Problem {
  return new Problem("cancelled", "It was stopped before it was sent.");
}
