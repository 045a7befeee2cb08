import { type Context, createContext, Script } from "node:vm";

/** Node counts a script's timeout in 32 bits. */
const LONGEST = 2 ** 31;

let runner: { script: Script; context: Context } | undefined;

/** Code has held the thread past its limit, and was stopped where it stood. */
export class Cut extends Error {}

/**
 * Holds the synchronous part of some work to a limit in real time. A script's timeout is the only thing that can
 * interrupt a loop or a regular expression on this thread; it is not used here as a sandbox.
 */
export function cutAfter<Result>(milliseconds: number, work: () => Result): Result {
  runner ??= { script: new Script("work()"), context: createContext() };
  runner.context.work = work;

  try {
    const timeout = Math.min(Math.ceil(milliseconds) || 1, LONGEST);
    return runner.script.runInContext(runner.context, { timeout, displayErrors: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException | null)?.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new Cut("It held the process past its timeout, and was stopped where it stood.");
  } finally {
    runner.context.work = undefined;
  }
}
