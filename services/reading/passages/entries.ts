import type { Passage } from "../../../events/passage.ts";
import { checkLength } from "../bounds/limits.ts";
import { asLabel } from "./label.ts";
import { lineCounter } from "./lines.ts";
import { type Span, spansOf } from "./spans.ts";

/** A value of a table or of JSON, with the name that gives it meaning. */
export interface Entry {
  name: string;
  value: string;
  lines: [first: number, last: number];
  /** Of the seam before it. At 0, a record starts. */
  rank: number;
}

interface Written extends Span {
  text: string;
  lines: Entry["lines"];
  rank: number;
}

const LONGEST_WHOLE_VALUE = 2000;

/** Passages of `name: value` lines, with a blank line between records. */
export function passagesOfEntries(entries: Iterable<Entry>): Passage[] {
  const written = write(entries);
  const text = written.map((entry) => entry.text).join("");
  const seams = written.map(({ start, rank }) => ({ at: start, rank }));
  let index = 0;

  function linesAt(offset: number): Entry["lines"] {
    while ((written[index] as Written).end <= offset) index++;
    return (written[index] as Written).lines;
  }

  return spansOf(text, seams).map(({ start, end }) => ({
    text: text.slice(start, end),
    lines: [linesAt(start)[0], linesAt(end - 1)[1]],
  }));
}

function write(entries: Iterable<Entry>): Written[] {
  const written: Written[] = [];
  let end = 0;

  for (const entry of entries) {
    for (const { name, value, lines, rank } of partsOf(entry)) {
      const text = `${rank === 0 ? "\n" : ""}${name && `${asLabel(name)}: `}${value}\n`;
      written.push({ text, start: end, end: end + text.length, lines, rank });

      end += text.length;
      checkLength(end);
    }
  }

  return written;
}

/** Each part of a long value has the name again. */
function partsOf(entry: Entry): Entry[] {
  if (entry.value.length <= LONGEST_WHOLE_VALUE) return [entry];

  const [first, last] = entry.lines;
  const lineInValue = lineCounter(entry.value);
  // JSON has its line breaks as escapes, on one line of the file.
  const lineAt = (offset: number): number => Math.min(first + lineInValue(offset) - 1, last);

  return spansOf(entry.value).map(({ start, end }) => ({
    ...entry,
    value: entry.value.slice(start, end),
    lines: [lineAt(start), lineAt(end)],
  }));
}
