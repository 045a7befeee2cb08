import type { Scrub } from "../kernel/plain.ts";
import { printable } from "../text/terminal.ts";
import type { Finding } from "./finding.ts";

const LOGIN_IN_URL = /(:\/\/)\S*@/g;
const QUERY_IN_URL = /(:\/\/[^\s?]*)\?\S*/g;

/** A finding that may be pasted anywhere. Each text is one line, so that a server's words cannot pass for a check. */
export function discreet({ check, status, detail, fix }: Finding, scrub: Scrub): Finding {
  // Taking out escape codes may put a secret together, or spoil one, so it is scrubbed on both sides of that.
  const clean = (text: string): string =>
    scrub(printable(scrub(text)))
      .replace(LOGIN_IN_URL, "$1")
      .replace(QUERY_IN_URL, "$1")
      .replace(/\s+/g, " ")
      .trim();

  return { check: clean(check), status, detail: clean(detail), ...(fix !== undefined && { fix: clean(fix) }) };
}
