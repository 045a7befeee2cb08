import { printable } from "../text/terminal.ts";

/** One of pino's lines, for a person: the time, level, run and message, then its fields, then any error's stack. */
export function prettyLine(json: string): string {
  const { time, level, pid: _, msg, run, error, ...fields } = JSON.parse(json);

  const head = [time.slice(11, 23), level.toUpperCase().padEnd(5), ...(run === undefined ? [] : [`[${run}]`]), msg];
  const { stack, ...facts } = typeof error?.stack === "string" ? error : { stack: undefined };

  const shown = { ...fields, ...(stack ? { code: facts.code, cause: facts.cause?.message } : { error }) };
  const pairs = Object.entries(shown).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${text(value)}`));

  // Only a real entry begins at the margin, so no text can pass for one.
  const lines = printable([[...head, ...pairs].join(" "), ...(stack ? [stack] : [])].join("\n"));
  return `${lines.replaceAll("\n", "\n    ")}\n`;
}

function text(value: unknown): string {
  if (typeof value === "string" && /^[\w./:@-]+$/.test(value)) return value;
  return JSON.stringify(value, (_, item) => (typeof item === "string" ? printable(item) : item));
}
