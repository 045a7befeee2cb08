import type { Clock } from "./port.ts";

/** Node fires a longer timeout at once. */
const LONGEST_TIMEOUT = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),

  after(milliseconds, task, options) {
    const timeout = setTimeout(task, Math.min(Math.max(0, milliseconds), LONGEST_TIMEOUT));
    if (options?.background) timeout.unref();
    return () => clearTimeout(timeout);
  },
};
