import { lstat, readFile, readlink } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { Problem } from "../../../../commands/problem.ts";
import { explainingFailures } from "../folder/failures.ts";
import { readGitignore } from "../reading/gitignore.ts";
import { survey } from "../reading/survey.ts";
import type { Loop } from "./loop.ts";

const MOST_FILES = 20_000;
const MOST_MIB = 64;

const KeptFile = z.union([
  z.object({ path: z.string(), base64: z.string(), mode: z.int(), uid: z.int(), gid: z.int() }),
  z.object({ path: z.string(), linksTo: z.string() }),
]);
export type KeptFile = z.infer<typeof KeptFile>;

/** One file and not a tree of copies, since a test runner would find those and run them. */
const Snapshot = z.object({
  protect: z.array(z.string()),
  files: z.array(KeptFile),
  /** Their text, by path. One that ignores itself, as a cache's does, is here and not in `files`. */
  gitignores: z.record(z.string(), z.string()),
});
export type Snapshot = z.infer<typeof Snapshot>;

interface Findings {
  paths: string[];
  gitignores: Snapshot["gitignores"];
}

export function readSnapshot(loop: Loop): Promise<Snapshot | undefined> {
  return loop.read("snapshot", Snapshot);
}

export async function takeSnapshotOnce(loop: Loop, root: string, protect: string[]): Promise<Snapshot> {
  const earlier = await readSnapshot(loop);
  if (earlier) return earlier;

  const { paths, gitignores } = await surveyWithinLimits(root, protect);
  const files: KeptFile[] = [];
  for (const path of paths) files.push(await explainingFailures(path, () => keep(root, path)));

  const snapshot: Snapshot = { protect, files, gitignores };
  await loop.write("snapshot", snapshot);
  return snapshot;
}

/** It refuses at the first file too many, and before any protected file is read. */
async function surveyWithinLimits(root: string, protect: string[]): Promise<Findings> {
  const found: Findings = { paths: [], gitignores: {} };
  let bytes = 0;

  function count(size: number, path: string): void {
    bytes += size;
    if (bytes > MOST_MIB * 1024 * 1024) throw overLimit(`${MOST_MIB} MiB`, path);
    if (found.paths.length > MOST_FILES) throw overLimit(`${MOST_FILES} files`, path);
  }

  async function heed(path: string): Promise<string | undefined> {
    const text = await readGitignore(join(root, path));
    if (text !== undefined) found.gitignores[path] = text;

    count(text?.length ?? 0, path);
    return text;
  }

  for await (const path of survey(root, protect, heed)) {
    found.paths.push(path);
    count((await lstat(join(root, path))).size, path);
  }

  return found;
}

async function keep(root: string, path: string): Promise<KeptFile> {
  const absolute = join(root, path);
  const stats = await lstat(absolute);
  if (stats.isSymbolicLink()) return { path, linksTo: await readlink(absolute) };

  const { mode, uid, gid } = stats;
  return { path, base64: await readFile(absolute, "base64"), mode: mode & 0o7777, uid, gid };
}

function overLimit(limit: string, path: string): Problem {
  return new Problem(
    "refused",
    `The protected files pass the limit of ${limit} at "${path}". Give until a narrower protect, or protect: [].`,
  );
}
