// CSV as RFC 4180 has it, and safe to open in a spreadsheet.
import type { Cell } from "../../../infra/views/port.ts";
import { print } from "./output.ts";

/** Without it, Excel takes UTF-8 for the system's code page. */
const BYTE_ORDER_MARK = "\ufeff";

/** A spreadsheet may skip blanks before a sign, and take a full-width sign for a plain one. */
const FORMULA = /^(?:[\t\r\n]|[\s\p{Cc}\p{Cf}]*[=+\-@＝＋－＠])/u;
/** Where the comma is the decimal mark, a semicolon parts cells. */
const NEEDS_QUOTES = /[",;\s]/;

export function csv(head: string[], rows: Cell[][]): string {
  return [head, ...rows].map((row) => `${row.map(field).join(",")}\r\n`).join("");
}

/** A file gets the text as it is, and a terminal gets it without escape codes. */
export function printCsv(head: string[], rows: Cell[][]): void {
  if (process.stdout.isTTY) print(csv(head, rows).trimEnd());
  else process.stdout.write(BYTE_ORDER_MARK + csv(head, rows));
}

function field(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "");

  const text = FORMULA.test(cell) ? `'${cell}` : cell;
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
