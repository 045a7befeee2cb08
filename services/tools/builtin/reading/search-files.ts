import { join } from "node:path";
import { z } from "zod";
import { Problem } from "../../../../commands/problem.ts";
import { literalPattern } from "../../../text/literal-pattern.ts";
import { type AnyTool, defineTool } from "../../define.ts";
import { explainingFailures, ignoring } from "../folder/failures.ts";
import { Folder, Path } from "../folder/folder.ts";
import { Glob } from "./glob.ts";
import { LONGEST_QUERY, type MatchingLine, matchingLines } from "./matching-lines.ts";
import { BinaryFile, textChunks } from "./text-chunks.ts";
import { WALK_CUT, walk } from "./walk.ts";

const USUAL_MATCHES = 100;
const MOST_MATCHES = 500;
const LONGEST_SECONDS = 60;

type Match = { path: string } & MatchingLine;

interface Findings {
  matches: Match[];
  /** Why there may be more, and how to find it. */
  note?: string;
}

const Input = z.strictObject({
  query: z
    .string()
    .min(1)
    .max(LONGEST_QUERY)
    .refine((query) => !query.includes("\n"), "must be one line, since lines are searched one at a time")
    .describe("The text to find within a line."),
  path: Path.optional().describe("The folder or file to search. Default: the whole working folder."),
  pattern: Glob.optional(),
  regex: z.boolean().optional().describe("Read the query as a JavaScript regular expression. Default false."),
  ignore_case: z.boolean().optional().describe("Default false."),
  limit: z.int().min(1).max(MOST_MATCHES).optional().describe(`The most lines to return. Default ${USUAL_MATCHES}.`),
});

export function searchFilesTool(): AnyTool {
  return defineTool({
    name: "search_files",
    description:
      "Search the contents of text files. Returns each matching line with its path and line number. " +
      "Leaves out whatever .gitignore does, and .git, node_modules and symbolic links.",
    input: Input,
    readOnly: true,
    run: ({ path = ".", pattern, limit = USUAL_MATCHES, ...input }, { dir, signal }) =>
      explainingFailures(path, async (): Promise<Findings> => {
        const query = compile(input);
        const folder = await Folder.open(dir);
        const { paths, complete } = await walk(folder, await folder.locateReadable(path), { pattern, signal });

        const findings = await collect((signal) => search(folder, paths, query, signal), limit, signal);
        return complete ? findings : { note: WALK_CUT, ...findings };
      }),
  });
}

function compile({ query, regex, ignore_case }: z.output<typeof Input>): RegExp {
  try {
    return new RegExp(regex ? query : literalPattern(query), ignore_case ? "i" : "");
  } catch (error) {
    const { message } = error as SyntaxError;
    throw new Problem("invalid", `${message}. Correct the query, or leave out regex to find it as plain text.`);
  }
}

async function collect(
  find: (signal: AbortSignal) => AsyncIterable<Match>,
  limit: number,
  cancelled: AbortSignal,
): Promise<Findings> {
  const deadline = AbortSignal.timeout(LONGEST_SECONDS * 1000);
  const matches: Match[] = [];

  try {
    for await (const match of find(AbortSignal.any([cancelled, deadline]))) {
      if (matches.length === limit) {
        return { matches, note: `Cut after ${limit} matches. Narrow query, path or pattern, or raise limit.` };
      }
      matches.push(match);
    }
  } catch (error) {
    if (!deadline.aborted || error !== deadline.reason) throw error;
    return { matches, note: `Stopped after ${LONGEST_SECONDS} seconds. Narrow path or pattern.` };
  }

  return { matches };
}

async function* search(folder: Folder, paths: string[], query: RegExp, signal: AbortSignal): AsyncGenerator<Match> {
  for (const path of paths) {
    signal.throwIfAborted();
    const chunks = textChunks({ path, absolute: join(folder.root, path) }, signal);

    try {
      for await (const line of matchingLines(chunks, query)) yield { path, ...line };
    } catch (error) {
      // A file that is binary, closed or gone does not spoil the search of the others.
      if (!(error instanceof BinaryFile)) ignoring("ENOENT", "EACCES", "EPERM")(error);
    }
  }
}
