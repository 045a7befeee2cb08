// What a driver's error means. None is kept as a `cause`: some of them hold the client, and it holds the password.
import pg from "pg";
import { Problem, type ProblemCode } from "../../commands/problem.ts";
import { shownAddress, unreachable } from "../servers/address.ts";

const SERVER = "PostgreSQL";
const SIGN_IN = "Check the user and the password in the URL.";

/** The SQLSTATEs that leave nothing written, each with its way out. The first match counts. */
const REFUSALS: [state: RegExp, code: ProblemCode, remedy: string][] = [
  [/^28/, "invalid", SIGN_IN],
  [/^3D000/, "invalid", "Create the database, or name another in the URL."],
  [/^42501/, "storage", 'Let the user own the schema "troupe", or grant it CREATE on a database that has none yet.'],
  [/^25006/, "storage", "Name the primary server in the URL."],
  [/^2BP01/, "storage", "Drop your own views of Troupe's tables, start again, and then put them back."],
  [/^53100/, "storage", "Make room on the server's disk."],
  [/^(55P03|40001|40P01)/, "busy", "Another session holds a lock on Troupe's tables. End it, or try again."],
  [/^(0A|22|23|2D|3F|42|54|XX)/, "storage", "The server's log says more."],
];

/** The server's own definite no, if that is what the error is. */
export function refusalIn(error: unknown, url: string): Problem | undefined {
  const refusal = (code: ProblemCode, remedy: string): Problem =>
    new Problem(code, `${SERVER} at ${shownAddress(url)} refused: ${reasonOf(error)}. ${remedy}`);

  if (/^SASL: .*password/.test(reasonOf(error))) return refusal("invalid", SIGN_IN);
  // A server that panics may have written the commit first.
  if (!(error instanceof pg.DatabaseError) || error.severity === "PANIC") return undefined;

  const [, code, remedy] = REFUSALS.find(([state]) => state.test(error.code ?? "")) ?? [];
  return code && remedy ? refusal(code, remedy) : undefined;
}

/** For a call that surely changed nothing. */
export function problemOf(error: unknown, url: string): Problem {
  if (error instanceof Problem) return error;
  return refusalIn(error, url) ?? unreachable(SERVER, url, reasonOf(error));
}

export function unknownFate(error: unknown, url: string): Error {
  return new Error(`${SERVER} at ${shownAddress(url)} did not say whether a write was stored: ${reasonOf(error)}.`);
}

/** When every address of a name refuses, Node's error has only a code. */
function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message || String(Reflect.get(error, "code")) : String(error);
}
