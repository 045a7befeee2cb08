import { Problem } from "../../commands/problem.ts";
import { formatDuration } from "../../events/duration.ts";
import type { Clock } from "../../infra/clock/port.ts";
import { within } from "../../infra/clock/port.ts";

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

  return within(clock, time, work(over.signal), () => {
    // The work's own failure at the abort must come second.
    queueMicrotask(() => over.abort());
    return new Problem("unavailable", `${subject} did not answer within ${formatDuration(time)}.`);
  });
}
