import { CANCELLED, failed, type Outcome, UNKNOWN } from "../../commands/letter.ts";
import { formatDuration } from "../../events/duration.ts";
import type { Cancel, Clock } from "../../infra/clock/port.ts";

/** How long an unsafe call has to say how it ended, once it has been told that its time is up. */
const GRACE = 5000;

interface Terms {
  clock: Clock;
  timeout: number;
  /** The caller's wish to stop. */
  signal: AbortSignal;
  /** Nothing is lost if it is left to itself. */
  mayBeLeft: boolean;
}

/**
 * Holds work to a timeout and a cancel, whether or not it heeds its signal. Safe work is simply left behind.
 * Unsafe work may be taking effect at that moment, so only its own answer says how it ended.
 */
export function supervise(work: (controller: AbortController) => Promise<Outcome>, terms: Terms): Promise<Outcome> {
  const { clock, timeout, signal, mayBeLeft } = terms;
  if (signal.aborted && mayBeLeft) return Promise.resolve(CANCELLED);

  const controller = new AbortController();
  if (signal.aborted) controller.abort();

  const overdue = (lastWords: string): Outcome =>
    failed("timeout", `It did not finish within ${formatDuration(timeout)}. ${lastWords}`.trim());

  return new Promise((resolve) => {
    function end(outcome: Outcome): void {
      cancelTimer();
      signal.removeEventListener("abort", stop);
      resolve(outcome);
    }

    function stop(): void {
      controller.abort();
      if (mayBeLeft) end(CANCELLED);
    }

    function expire(): void {
      isOverdue = true;
      controller.abort();
      if (mayBeLeft) end(overdue(""));
      else cancelTimer = clock.after(GRACE, () => end(UNKNOWN));
    }

    let isOverdue = false;
    let cancelTimer: Cancel = clock.after(timeout, expire);
    signal.addEventListener("abort", stop);
    void work(controller).then((outcome) =>
      end(
        isOverdue && outcome.status === "failed" && outcome.error.code === "tool"
          ? overdue(outcome.error.message)
          : outcome,
      ),
    );
  });
}
