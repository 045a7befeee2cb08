import { clip } from "../../text/clip.ts";
import { printable } from "../../text/terminal.ts";
import { print, say } from "./output.ts";

const WIDTH_IN_A_PIPE = 200;

/** The last column takes whatever room is left. No cell can move the cursor, or pass for another row. */
export function table(given: string[][]): string {
  const rows = given.map((row) => row.map((cell) => printable(cell).replace(/[\n\t]/g, " ")));
  const widths = rows.reduce<number[]>(
    (most, row) => row.map((cell, column) => Math.max(cell.length, most[column] ?? 0)),
    [],
  );

  const lines = rows.map((row) => {
    const lead = row
      .slice(0, -1)
      .map((cell, column) => `${cell.padEnd(widths[column] ?? 0)}  `)
      .join("");
    return lead + clip(row.at(-1) ?? "", Math.max(20, width() - lead.length));
  });
  return lines.join("\n");
}

export function printTable(head: string[], rows: string[][], ifEmpty: string): void {
  if (rows.length > 0) print(table([head, ...rows]));
  else say(ifEmpty);
}

export function width(): number {
  return process.stdout.columns || WIDTH_IN_A_PIPE;
}
