export type Cancel = () => void;

export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  /** A task in the `background` does not keep the process alive. */
  after(milliseconds: number, task: () => void, options?: { background?: boolean }): Cancel;
}

/** A clock may be set back, or be behind another's. A time that lies far ahead is then not recent either. */
export function isRecent(time: number, now: number, within: number): boolean {
  return Math.abs(now - time) < within;
}

/** Resolves after the time, or as soon as the signal aborts. */
export function sleep(clock: Clock, milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();

    const wake = (): void => {
      cancel();
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const cancel = clock.after(milliseconds, wake);
    signal?.addEventListener("abort", wake);
  });
}

/** The pause before another try. It doubles with each failure, from `first` for none before, up to `longest`. */
export function pauseAfter(failures: number, { first, longest }: { first: number; longest: number }): number {
  return Math.min(first * 2 ** failures, longest);
}

// These end only the waiting. The work is for the caller to stop.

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
