import { characterBoundary } from "./boundary.ts";
import { printable } from "./terminal.ts";

/** The start of a text, on one line. */
export function clip(text: string, length: number): string {
  const line = printable(text.slice(0, length * 8))
    .replace(/\s+/g, " ")
    .trim();
  return line.length > length ? `${line.slice(0, characterBoundary(line, length - 1))}…` : line;
}
