import { z } from "zod";
import { Problem } from "../../../../commands/problem.ts";
import { characterBoundary } from "../../../text/boundary.ts";
import { type AnyTool, defineTool } from "../../define.ts";
import { explainingFailures } from "../folder/failures.ts";
import { Folder, Path } from "../folder/folder.ts";
import { textChunks } from "./text-chunks.ts";

const PAGE_CHARACTERS = 40_000;
const PAGE_LINES = 2000;
const FURTHEST = 2_000_000_000;

/** Both count from 1. */
interface Position {
  line: number;
  column: number;
}

const Input = z.strictObject({
  path: Path.describe("The file, relative to the working folder."),
  offset: z.int().min(0).max(FURTHEST).optional().describe("The line to start at. The first line is 1."),
  limit: z.int().min(1).max(100_000).optional().describe(`The most lines to return. Default ${PAGE_LINES}.`),
  column: z
    .int()
    .min(1)
    .max(FURTHEST)
    .optional()
    .describe("The character of that line to start at. Only for going on with a very long line."),
});

export function readFileTool(): AnyTool {
  return defineTool({
    name: "read_file",
    description:
      `Read a text file. Returns its text as it is, up to ${PAGE_CHARACTERS} characters at a time. ` +
      "If there is more, a last line in square brackets, which is not part of the file, says how to go on.",
    input: Input,
    readOnly: true,
    run: ({ path, offset = 1, column = 1, limit = PAGE_LINES }, { dir, signal }) =>
      explainingFailures(path, async () => {
        const folder = await Folder.open(dir);
        const place = await folder.locateReadable(path);
        const start = { line: Math.max(offset, 1), column };

        return page(await textFrom(start, textChunks(place, signal)), start, limit);
      }),
  });
}

/** The text from that position on: all of it, or else more than fits on a page. */
async function textFrom(start: Position, chunks: AsyncIterable<string>): Promise<string> {
  const at: Position = { line: 1, column: 1 };
  let text = "";

  for await (const chunk of chunks) {
    text += chunk.slice(advance(at, start, chunk));
    if (text.length > PAGE_CHARACTERS) break;
  }

  if (text === "" && start.line > 1) {
    const lines = at.column === 1 ? at.line - 1 : at.line;
    throw new Problem("invalid", `There is nothing at offset ${start.line}: the file ends at line ${lines}.`);
  }
  return text;
}

/** Moves `at` through the chunk towards the goal, and returns how many characters it passed. */
function advance(at: Position, goal: Position, chunk: string): number {
  let passed = 0;

  while (at.line < goal.line) {
    const lineEnd = chunk.indexOf("\n", passed);
    if (lineEnd < 0) {
      at.column += chunk.length - passed;
      return chunk.length;
    }

    passed = lineEnd + 1;
    at.line++;
    at.column = 1;
  }

  const lineEnd = chunk.indexOf("\n", passed);
  const step = Math.min(goal.column - at.column, (lineEnd < 0 ? chunk.length : lineEnd) - passed);
  // A line shorter than the goal is as near as one can get.
  at.column = lineEnd < 0 ? at.column + step : goal.column;

  return characterBoundary(chunk, passed + step);
}

function page(text: string, start: Position, limit: number): string {
  const lines = wholeLines(text, limit);
  const shown = lines.join("");
  if (shown.length === text.length) return text;

  const next = start.line + lines.length;
  if (lines.length > 0) {
    return `${shown}[Cut after line ${next - 1}. To go on, call read_file with offset ${next}.]`;
  }

  const part = text.slice(0, characterBoundary(text, PAGE_CHARACTERS));
  const column = start.column + part.length;
  return `${part}\n[Cut inside line ${next}. To go on, call read_file with offset ${next} and column ${column}.]`;
}

/** The first lines that fit on a page, with their endings. */
function wholeLines(text: string, limit: number): string[] {
  const fitting =
    text.length <= PAGE_CHARACTERS ? text : text.slice(0, text.lastIndexOf("\n", PAGE_CHARACTERS - 1) + 1);

  return fitting === "" ? [] : fitting.split(/(?<=\n)/, limit);
}
