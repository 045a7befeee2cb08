// PostgreSQL's text holds neither NUL nor half of a surrogate pair, and its JSON operators fail on their escapes.
// Each is stored as U+FFFF, which Unicode keeps for internal use, and then its four hex digits. So is U+FFFF itself.
import { randomUUID } from "node:crypto";

const MARK = "\uffff";
const MARKED = /\uffff([0-9a-f]{4})/g;
const SUSPECT = /[\0\ud800-\udfff\uffff]/;
const UNFIT = /[\0\p{Surrogate}\uffff]/gu;
const UNFIT_IN_JSON = /\\\\|\\u(0000|d[89a-f][0-9a-f]{2})|\uffff/g;

export function storedText(text: string): string {
  if (!SUSPECT.test(text)) return text;
  return text.replace(UNFIT, (unit) => MARK + unit.charCodeAt(0).toString(16).padStart(4, "0"));
}

export function textOf(stored: string): string {
  return stored.replace(MARKED, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

export function storedJson(value: unknown): string {
  return JSON.stringify(value).replace(UNFIT_IN_JSON, (found, hex = "ffff") => (found === "\\\\" ? found : MARK + hex));
}

export function textOfJson(stored: string): string {
  return stored.replace(MARKED, "\\u$1");
}

export function jsonOf(stored: string): unknown {
  return JSON.parse(textOfJson(stored));
}

/** Stored text as a SQL constant. No data can foresee the quotes, so nothing inside them needs an escape. */
export function literal(stored: string): string {
  const quote = `$q${randomUUID().replaceAll("-", "")}$`;
  return quote + stored + quote;
}
