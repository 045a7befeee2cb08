import { characterBoundary } from "../../../text/boundary.ts";
import { withinTimeLimit } from "./time-limit.ts";

export const LONGEST_QUERY = 1000;
/** A longer line is searched in parts, which overlap by enough to hold any plain query. */
const LONGEST_PART = 256 * 1024;
const EXCERPT = 300;
const LEAD = 100;

export interface MatchingLine {
  line: number;
  text: string;
}

/** Each line that matches, once. */
export async function* matchingLines(chunks: AsyncIterable<string>, query: RegExp): AsyncGenerator<MatchingLine> {
  let reported = 0;

  for await (const { first, lines } of lineBatches(chunks)) {
    const starts = withinTimeLimit("The query", () => lines.map((line) => line.search(query)));

    for (const [index, start] of starts.entries()) {
      if (start < 0 || first + index === reported) continue;

      reported = first + index;
      yield { line: reported, text: excerpt(lines[index] ?? "", start) };
    }
  }
}

async function* lineBatches(chunks: AsyncIterable<string>): AsyncGenerator<{ first: number; lines: string[] }> {
  let first = 1;
  let unfinished = "";

  for await (const chunk of chunks) {
    const lines = (unfinished + chunk).split(/\r?\n/);
    unfinished = lines.pop() ?? "";

    yield { first, lines };
    first += lines.length;

    if (unfinished.length > LONGEST_PART) {
      yield { first, lines: [unfinished] };
      unfinished = unfinished.slice(characterBoundary(unfinished, unfinished.length - LONGEST_QUERY));
    }
  }

  if (unfinished !== "") yield { first, lines: [unfinished] };
}

function excerpt(line: string, match: number): string {
  if (line.length <= EXCERPT) return line;

  const from = characterBoundary(line, match - LEAD);
  const to = characterBoundary(line, from + EXCERPT);
  return `${from > 0 ? "…" : ""}${line.slice(from, to)}${to < line.length ? "…" : ""}`;
}
