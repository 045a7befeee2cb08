// Why a call failed, in the same words for every database.
import { Problem } from "../../../commands/problem.ts";

/** A server may quote a whole value. */
const LONGEST_REASON = 2000;

export function refusedBy(server: string, reason: string, sequel = ""): Problem {
  const shown = reason.slice(0, LONGEST_REASON).toWellFormed().replace(/\.$/, "");
  return new Problem("invalid", `${server} refused: ${shown}. ${sequel}`.trim());
}

export function stopped(): Problem {
  return new Problem("cancelled", "It was stopped, and changed nothing.");
}

/** When every address of a name refuses, Node's error has only a code. */
export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message || String(Reflect.get(error, "code")) : String(error);
}
