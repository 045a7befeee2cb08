// YAML takes almost anything without quotes for text, so some slips parse well and mean something else.
import { EVENT_ID, parseEvents, SCALAR_STYLE } from "js-yaml";
import { Problem } from "../../../commands/problem.ts";
import type { Source } from "../folder/source.ts";
import { isJson } from "./json.ts";
import { lineAt } from "./lines.ts";
import { CURLY_QUOTES, hasInvisible, isInCurlyQuotes, lookalikeIn } from "./lookalikes.ts";

const SUSPECT = /[“”„‘’–—•]| #\d|\d{16}/;
const OF_JSON = /^(true|false|null|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?)$/;

export function checkPlainValues(source: Source): void {
  const { name, text } = source;
  const mustBeJson = isJson(source);

  // Few files have any of these, and the rest are spared a second parse.
  if (!mustBeJson && !SUSPECT.test(text) && !hasInvisible(text)) return;

  for (const event of parseEvents(text, {})) {
    if (event.type !== EVENT_ID.SCALAR || event.style !== SCALAR_STYLE.PLAIN || event.valueStart < 0) continue;

    const value = text.slice(event.valueStart, event.valueEnd);
    const slip =
      (mayBeKeyOrItem(text, event.valueStart) && lookalikeIn(value)) ||
      slipIn(value, text.slice(event.valueEnd, event.valueEnd + 3)) ||
      (mustBeJson && notJson(value));

    if (slip) throw new Problem("invalid", `${name}:${lineAt(text, event.valueStart)}: ${slip}`);
  }
}

/** Only what begins its line can be. */
function mayBeKeyOrItem(text: string, offset: number): boolean {
  let start = offset;
  while (text[start - 1] === " ") start--;
  return start === 0 || text[start - 1] === "\n";
}

function slipIn(value: string, following: string): string | undefined {
  if (isInCurlyQuotes(value)) return CURLY_QUOTES;

  if (/^ #\d/.test(following) && /\p{L}$/u.test(value)) {
    return "a # begins a comment, so the text would end there. Put quotes round it, or a space after the #.";
  }

  const losesDigits = /^-?[1-9]\d{15,}$/.test(value) && String(Number(value)) !== value;
  return losesDigits ? "this number has too many digits to be kept exactly. Put quotes round it." : undefined;
}

function notJson(value: string): string | undefined {
  if (OF_JSON.test(value)) return undefined;
  if (/\s"/.test(value)) return "not valid JSON: a comma is missing.";
  return "not valid JSON: all but numbers, true, false and null need double quotes.";
}
