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

/** Some lines as they were written, and how many they became in print. */
interface Passage {
  lines: string[];
  count: number;
}

/** Printing a document respaces and unwraps all of it. So what the change left alone is put back as it was written. */
function withOwnSpacing(original: string, before: string, after: string): string {
  const [printed, wanted] = [before.split("\n"), after.split("\n")];
  const passages = passagesOf(original.replace(/\n?$/, "\n").split("\n"), printed);
  const unchanged = matched(printed, wanted);
  const lines: string[][] = [];

  for (let index = 0; index < wanted.length; ) {
    const start = unchanged.get(index) ?? -1;
    const passage = passages.get(start);
    const isWhole =
      passage && Array.from({ length: passage.count }).every((_, step) => unchanged.get(index + step) === start + step);

    lines.push(isWhole ? passage.lines : wanted.slice(index, index + 1));
    index += isWhole ? passage.count : 1;
  }
  return lines.flat().join("\n");
}

/** By their first line in print. A passage is a line that differs only in its spaces, or what lies between two. */
function passagesOf(written: string[], printed: string[]): Map<number, Passage> {
  const bare = (lines: string[]): string[] => lines.map((line) => line.replace(/\s/g, ""));
  const passages = new Map<number, Passage>();
  let [left, right] = [0, 0];

  for (const [to, from] of matched(bare(written), bare(printed))) {
    if (to > right) passages.set(right, { lines: written.slice(left, from), count: to - right });
    passages.set(to, { lines: written.slice(to > right ? from : left, from + 1), count: 1 });
    [left, right] = [from + 1, to + 1];
  }
  return passages;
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
