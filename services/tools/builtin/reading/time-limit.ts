import { type Context, createContext, Script } from "node:vm";
import { Problem } from "../../../../commands/problem.ts";

const LIMIT_MS = 1000;

let runner: { script: Script; context: Context } | undefined;

/**
 * Runs matching that somebody else's pattern could make endless. A script's timeout is the only thing that
 * can interrupt a regular expression on this thread; it is not used here as a sandbox.
 */
export function withinTimeLimit<T>(culprit: string, match: () => T): T {
  runner ??= { script: new Script("match()"), context: createContext() };
  runner.context.match = match;

  try {
    return runner.script.runInContext(runner.context, { timeout: LIMIT_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new Problem("invalid", `${culprit} takes too long to match. Simplify it: avoid piling up * and +.`);
  } finally {
    runner.context.match = undefined;
  }
}
