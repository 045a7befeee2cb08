import { Problem } from "../../commands/problem.ts";
import type { Database } from "./database.ts";

/** One change to a file's tables. A step that has been released is never edited: add another. */
export type Step = (database: Database) => void;

/**
 * Applies the steps that a file lacks, all or none. Its format is how many it has had. Any number of processes
 * may do so at once.
 */
export function upgrade(database: Database, file: string, steps: readonly Step[]): void {
  const format = (): number => Number(database.pragma("user_version", { simple: true }));

  const applyRest = database.transaction(() => {
    // It is read again under the lock, since another process may have come first.
    for (let done = format(); done < steps.length; done++) {
      steps[done]?.(database);
      database.pragma(`user_version = ${done + 1}`);
    }
  });
  if (format() < steps.length) applyRest.immediate();

  if (format() > steps.length) {
    throw new Problem("storage", `${file} was written by a newer Troupe (format ${format()}). Upgrade to open it.`);
  }
}
