import { once } from "node:events";
import { printable } from "../../text/terminal.ts";

export const EXIT = { done: 0, failed: 1, wrongCall: 2, waiting: 3, interrupted: 130 } as const;

/** What JSON leaves unescaped, and a terminal would obey. */
const OBEYED = /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

/** Progress and messages go to standard error. */
export function say(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** Results go to standard output. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** For lines that were made printable before they were coloured. */
export function printPainted(lines: string[]): void {
  process.stdout.write(`${lines.join("\n")}\n`);
}

export function printJson(value: unknown): void {
  printJsonText(JSON.stringify(value));
}

export function printJsonText(json: string): void {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  process.stdout.write(`${json.replace(OBEYED, escaped)}\n`);
}

/** Waits for a slow reader of standard output. False once the reader has gone. */
export async function isStillRead(): Promise<boolean> {
  if (process.stdout.writableNeedDrain) await once(process.stdout, "drain").catch(() => {});
  return process.stdout.writable;
}

/** An argument as it must be typed in a shell, for commands that are suggested. */
export function shellWord(text: string): string {
  return /^[\w./:@-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
