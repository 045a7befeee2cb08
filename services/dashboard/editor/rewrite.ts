import { diffArrays } from "diff";
import { type Document, parse, parseDocument } from "yaml";

/** Makes a change to a document a change to its text. */
export function rewritten(change: (document: Document) => void): (text: string) => string {
  return (text) => {
    const document = parseDocument(text);
    const style = { lineWidth: 0, indent: /^( +)[^\s#]/m.exec(text)?.[1]?.length ?? 2 };

    const before = document.toString(style);
    if (document.contents === null) document.contents = document.createNode({}) as never;

    change(document);
    const after = document.toString(style);

    const faithful = withOwnSpacing(text, before, after);
    return meansTheSame(faithful, after) ? faithful : after;
  };
}

/** Printing a document respaces all of it. So each line that the change left alone is put back as it was written. */
function withOwnSpacing(original: string, before: string, after: string): string {
  const [written, printed] = [original.split("\n"), before.split("\n")];
  const bare = (lines: string[]): string[] => lines.map((line) => line.replace(/\s/g, ""));

  const asWritten = matched(bare(written), bare(printed));
  const unchanged = matched(printed, after.split("\n"));

  return after
    .split("\n")
    .map((line, index) => written[asWritten.get(unchanged.get(index) ?? -1) ?? -1] ?? line)
    .join("\n");
}

/** For each line of the second that the first has too, its place in the first. */
function matched(first: string[], second: string[]): Map<number, number> {
  const places = new Map<number, number>();
  let [left, right] = [0, 0];

  for (const { added, removed, count } of diffArrays(first, second, { maxEditLength: 2000 }) ?? []) {
    for (let step = 0; step < count && !added && !removed; step++) places.set(right + step, left + step);
    if (!added) left += count;
    if (!removed) right += count;
  }
  return places;
}

function meansTheSame(one: string, other: string): boolean {
  try {
    return JSON.stringify(parse(one)) === JSON.stringify(parse(other));
  } catch {
    return false;
  }
}
