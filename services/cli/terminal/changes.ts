// Two versions of a text, as a person can compare them.
import { diffArrays, diffWordsWithSpace } from "diff";
import { asText, type Json } from "../../../events/json.ts";
import type { Divergence } from "../../regression/check.ts";
import { printable } from "../../text/terminal.ts";
import type { Paint } from "./colour.ts";

/** Characters on each side of a change, and lines. */
const CONTEXT = { characters: 60, lines: 2 };
const LONGEST_CHANGE = 600;
/** Past so many edits, two texts are simply different. */
const maxEditLength = 1000;

export function divergenceLines({ run, n, reason, field, recorded, today }: Divergence, paint: Paint): string[] {
  const head = [printable(`${run} diverges at event ${n}. ${reason}`), ...(field ? [printable(`In ${field}:`)] : [])];
  if (recorded === undefined && today === undefined) return head;

  return [...head, ...wordChanges(recorded, today, paint, ["recorded", "today"])];
}

export function uncheckedNote(count: number): string {
  return `${count} of its decisions could not be made again, since what they were given is not on record.`;
}

/** One line for each version, with the words that differ marked `[-so-]` and `{+so+}`. */
export function wordChanges(
  before: Json | undefined,
  after: Json | undefined,
  paint: Paint,
  names: string[],
): string[] {
  const [was = "", is = ""] = [before, after].map((value) => (value === undefined ? "" : asText(value)));
  const parts = diffWordsWithSpace(was, is, { maxEditLength }) ?? [
    { value: was, removed: true, added: false },
    { value: is, removed: false, added: true },
  ];

  const version = (own: "removed" | "added", mark: (text: string) => string): string =>
    parts
      .map(({ value, ...change }, index) => {
        if (change.removed || change.added)
          return change[own] ? mark(flat(ends(value, LONGEST_CHANGE, LONGEST_CHANGE))) : "";
        return flat(
          ends(value, index === 0 ? 0 : CONTEXT.characters, index === parts.length - 1 ? 0 : CONTEXT.characters),
        );
      })
      .join("") || "(nothing)";

  const width = Math.max(...names.map(({ length }) => length));
  const [first, second] = names.map((name) => printable(name).padEnd(width));
  return [
    `  - ${first}  ${version("removed", (text) => paint("red", `[-${text}-]`))}`,
    `  + ${second}  ${version("added", (text) => paint("green", `{+${text}+}`))}`,
  ];
}

/** The lines must be printable already. */
export function lineChanges(before: string[], after: string[], paint: Paint): string[] {
  const parts = diffArrays(before, after, { maxEditLength }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];

  return parts.flatMap(({ value: lines, removed, added }) => {
    if (removed) return lines.map((line) => paint("red", `  - ${line}`));
    if (added) return lines.map((line) => paint("green", `  + ${line}`));

    const skipped = lines.length - 2 * CONTEXT.lines;
    const shown = skipped > 1 ? lines.toSpliced(CONTEXT.lines, skipped, `… ${skipped} more alike`) : lines;
    return shown.map((line) => `    ${line}`);
  });
}

function ends(text: string, start: number, end: number): string {
  if (text.length <= start + end + 1) return text;
  return `${text.slice(0, start)}…${text.slice(text.length - end)}`.toWellFormed();
}

function flat(text: string): string {
  return printable(text).replaceAll("\n", "⏎");
}
