import { z } from "zod";
import { Problem } from "../../commands/problem.ts";
import { parsed } from "../../commands/validation.ts";
import { Duration } from "../../events/duration.ts";
import { isObject } from "../../events/json.ts";

/** A run's id or another actor's `KIND:ID`; all of one subject; or the runs that ended more than "30d" ago, say. */
export type Forgettable = string | { subject: string } | { olderThan: string };

export interface ForgetOptions {
  /** Only says what would go. */
  dryRun?: boolean;
}

export interface Forgotten {
  /** The ids of the runs that were erased, each with its children. */
  runs: string[];
  /** A project's own actors, as `KIND:ID`. */
  actors: string[];
  /** How many entries of memory, those that had been removed included. */
  memories: number;
  /** Where their text may still be, a sentence each. */
  outOfReach: string[];
}

export type Target = { id: string } | { subject: string } | { endedBy: number };

const Name = z.string().min(1);

// Strict, because a misspelt `dryRun` would otherwise erase.
const Options = z.strictObject({ dryRun: z.boolean().optional() });

export function readTarget(given: unknown, now: number): Target {
  if (typeof given === "string") return { id: parsed(Name, given, "forget") };
  if (isObject(given) && "subject" in given) return parsed(z.strictObject({ subject: Name }), given, "forget");

  if (isObject(given) && "olderThan" in given) {
    return { endedBy: now - parsed(z.strictObject({ olderThan: Duration }), given, "forget").olderThan };
  }
  throw new Problem("invalid", 'Say what to forget: a run\'s id, { subject: "WHO" } or { olderThan: "30d" }.');
}

export function readOptions(given: unknown): ForgetOptions {
  return parsed(Options, given, "forget");
}
