import { Problem } from "../../../commands/problem.ts";
import type { Source } from "../folder/source.ts";

const OPENING = /^\s*---[ \t]*\n/;
const CLOSING = /^---[ \t]*$/m;

/** A Markdown file's YAML head and its body, if it has a head. In both, each line keeps its number. */
export function splitFrontMatter({ name, text }: Source): { head: Source; body: string } | undefined {
  const start = OPENING.exec(text)?.[0].length;
  if (start === undefined) return undefined;

  const closing = CLOSING.exec(text.slice(start));
  if (!closing) throw new Problem("invalid", `${name}:1: the front matter has no end. Close it with a line of ---.`);

  const end = start + closing.index;
  const blanked = (length: number): string => text.slice(0, length).replace(/[^\n]+/g, "");

  return {
    head: { name, text: blanked(start) + text.slice(start, end) },
    body: blanked(end) + text.slice(end + closing[0].length),
  };
}
