import { Problem } from "../../commands/problem.ts";
import { formatDuration } from "../../events/duration.ts";
import type { Clock } from "../../infra/clock/port.ts";

/** Longer than the servers' clients wait to connect, since their own errors say more. */
const DEADLINE = 20_000;

/** Rejects once the time is up, whether or not the work heeds its signal. */
export function inTime<Result>(
  clock: Clock,
  subject: string,
  work: (signal: AbortSignal) => Promise<Result>,
  time: number = DEADLINE,
): Promise<Result> {
  const over = new AbortController();

  return new Promise((resolve, reject) => {
    const cancel = clock.after(time, () => {
      reject(new Problem("unavailable", `${subject} did not answer within ${formatDuration(time)}.`));
      over.abort();
    });

    work(over.signal).then(resolve, reject).finally(cancel);
  });
}
