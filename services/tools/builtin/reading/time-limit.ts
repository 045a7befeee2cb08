import { Problem } from "../../../../commands/problem.ts";
import { Cut, cutAfter } from "../../cut.ts";

const LIMIT_MS = 1000;

/** Runs matching that somebody else's pattern could make endless. */
export function withinTimeLimit<T>(culprit: string, match: () => T): T {
  try {
    return cutAfter(LIMIT_MS, match);
  } catch (error) {
    if (!(error instanceof Cut)) throw error;
    throw new Problem("invalid", `${culprit} takes too long to match. Simplify it: avoid piling up * and +.`);
  }
}
