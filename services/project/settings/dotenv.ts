// Reading `.env`. Its parser drops what it does not understand, so each line is also looked at by itself.
// No message repeats a value, or a line that is not understood, since either may be a secret.

import { parse } from "dotenv";
import { Problem } from "../../../commands/problem.ts";
import { isFile } from "../folder/layout.ts";
import { readSource } from "../folder/source.ts";
import { CURLY_QUOTES, isInCurlyQuotes, lookalikeIn } from "../syntax/lookalikes.ts";

/** Each may be a secret, which is then looked for in all that is logged. */
const MOST_LINES = 5000;

const ASSIGNMENT = /^\s*(?:export\s+)?([\w.-]+)(?:\s*=|:\s)\s*(.*)$/s;
const IDLE = /^\s*(#|$)/;
const QUOTE = /^["'`]/;

/** One line of `.env` that is no comment, or several if its value runs on in quotes. */
export interface Entry {
  line: number;
  /** Undefined if it sets nothing. */
  name?: string;
  /** Why it does not do what it seems to. */
  flaw?: string;
}

export function readDotenv(dir: string): Record<string, string> {
  return parse(linesIn(dir).join("\n"));
}

export function dotenvEntries(dir: string): Entry[] {
  const lines = isFile(dir, ".env") ? linesIn(dir) : [];
  const values = parse(lines.join("\n"));
  const entries: Entry[] = [];

  for (let index = 0; index < lines.length; index++) {
    const text = lines[index] ?? "";
    if (IDLE.test(text)) continue;

    const [, name, written = ""] = ASSIGNMENT.exec(text) ?? [];
    if (name === undefined) {
      entries.push({ line: index + 1, flaw: whyDropped(text) });
      continue;
    }

    const further = isOpen(name, text) ? (values[name] ?? "").split("\n").length - 1 : 0;
    entries.push({ line: index + 1, name, flaw: further > 0 ? undefined : valueFlaw(name, written, text) });
    index += further;
  }
  return entries;
}

function linesIn(dir: string): string[] {
  const lines = readSource(dir, ".env", 1).text.trimEnd().split("\n");
  if (lines.length <= MOST_LINES) return lines;

  throw new Problem("invalid", ".env: it is longer than the limit of 5,000 lines.");
}

/** By itself, a line whose quotes do not close keeps the opening one in its value. */
function isOpen(name: string, text: string): boolean {
  const [quote] = QUOTE.exec(ASSIGNMENT.exec(text)?.[2] ?? "") ?? [];
  return quote !== undefined && (parse(text)[name] ?? "").startsWith(quote);
}

function whyDropped(text: string): string {
  if (/^\s*(setx?\s|\$env:)/i.test(text))
    return "this is a command for a shell, and sets nothing here. Write NAME=value.";
  return lookalikeIn(text) ?? "this line sets nothing. Write NAME=value, or begin a comment with #.";
}

function valueFlaw(name: string, written: string, text: string): string | undefined {
  if (isOpen(name, text)) return `the quote would be part of ${name}. Close it, and put nothing after it.`;
  if (QUOTE.test(written)) return undefined;

  if (isInCurlyQuotes(parse(text)[name] ?? "")) return `in ${name}, ${CURLY_QUOTES}`;
  return /^[^#]*[^\s#]#/.test(written)
    ? `${name} ends at its #, which begins a comment. Put quotes round it.`
    : undefined;
}
