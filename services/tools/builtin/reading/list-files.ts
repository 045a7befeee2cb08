import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { type AnyTool, defineTool } from "../../define.ts";
import { explainingFailures, ignoring } from "../folder/failures.ts";
import { Folder, Path } from "../folder/folder.ts";
import { Glob } from "./glob.ts";
import { WALK_CUT, walk } from "./walk.ts";

const USUAL_FILES = 200;
const MOST_FILES = 2000;
const SIZED_AT_ONCE = 256;

interface SizedFile {
  path: string;
  bytes: number;
}

const Input = z.strictObject({
  path: Path.optional().describe("The folder to list, relative to the working folder. Default: all of it."),
  pattern: Glob.optional(),
  sort: z.enum(["name", "size"]).optional().describe('"size" puts the largest first. Default "name".'),
  limit: z
    .int()
    .min(1)
    .max(MOST_FILES)
    .optional()
    .describe(`The most files to return, counted after sorting. Default ${USUAL_FILES}.`),
});

export function listFilesTool(): AnyTool {
  return defineTool({
    name: "list_files",
    description:
      "List the files in a folder and all its subfolders, with their sizes in bytes. " +
      "Leaves out whatever .gitignore does, and .git, node_modules and symbolic links.",
    input: Input,
    readOnly: true,
    run: ({ path = ".", pattern, sort = "name", limit = USUAL_FILES }, { dir, signal }) =>
      explainingFailures(path, async () => {
        const folder = await Folder.open(dir);
        const { paths, complete } = await walk(folder, await folder.locateReadable(path), { pattern, signal });

        const files =
          sort === "size"
            ? (await withSizes(folder, paths)).sort((a, b) => b.bytes - a.bytes).slice(0, limit)
            : await withSizes(folder, paths.slice(0, limit));

        const note = complete ? noteOnLimit(limit, paths.length) : WALK_CUT;
        return { files, total: paths.length, ...(note && { note }) };
      }),
  });
}

function noteOnLimit(limit: number, total: number): string | undefined {
  if (total <= limit) return undefined;
  return `Cut to the first ${limit} of ${total} files. For others, narrow path or pattern, or raise limit.`;
}

/** A file that has gone since it was listed is left out. */
async function withSizes(folder: Folder, paths: string[]): Promise<SizedFile[]> {
  const sized = async (path: string): Promise<SizedFile[]> => {
    const stats = await lstat(join(folder.root, path)).catch(ignoring("ENOENT", "EACCES"));
    return stats ? [{ path, bytes: stats.size }] : [];
  };

  const files: SizedFile[] = [];
  for (let from = 0; from < paths.length; from += SIZED_AT_ONCE) {
    const batch = await Promise.all(paths.slice(from, from + SIZED_AT_ONCE).map(sized));
    files.push(...batch.flat());
  }

  return files;
}
