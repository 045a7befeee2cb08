import { readFile, readlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ignoring } from "../folder/failures.ts";
import { entryAt } from "../folder/presence.ts";
import { survey } from "../reading/survey.ts";
import type { KeptFile, Snapshot } from "./snapshot.ts";

export interface Differences {
  /** Files of the snapshot that are changed, gone, or swapped for something else. */
  changed: KeptFile[];
  /** Paths that the globs cover, and the snapshot lacks. */
  added: string[];
}

export async function differencesFrom({ protect, files, gitignores }: Snapshot, root: string): Promise<Differences> {
  const kept = new Set(files.map(({ path }) => path));
  const differences: Differences = { changed: [], added: [] };

  // Only the snapshot's .gitignore files count, so that a new file cannot be hidden by ignoring it.
  for await (const path of survey(root, protect, (gitignore) => gitignores[gitignore])) {
    if (!kept.has(path)) differences.added.push(path);
  }

  const isPlain = plainFolders(root);
  for (const file of files) {
    const isIntact = (await isPlain(dirname(file.path))) && (await isAsKept(join(root, file.path), file));
    if (!isIntact) differences.changed.push(file);
  }

  return differences;
}

/** Tells whether a path leads through folders alone, with no link on the way. It looks at each folder once. */
function plainFolders(root: string): (folder: string) => Promise<boolean> {
  const known = new Map([[".", true]]);

  return async function isPlain(folder: string): Promise<boolean> {
    const answer =
      known.get(folder) ??
      ((await isPlain(dirname(folder))) && (await entryAt(join(root, folder)))?.isDirectory() === true);

    known.set(folder, answer);
    return answer;
  };
}

async function isAsKept(absolute: string, file: KeptFile): Promise<boolean> {
  const stats = await entryAt(absolute);
  if ("linksTo" in file) return stats?.isSymbolicLink() === true && (await readlink(absolute)) === file.linksTo;

  const size = Buffer.byteLength(file.base64, "base64");
  if (!stats?.isFile() || stats.size !== size || (stats.mode & 0o7777) !== file.mode) return false;

  return (await readFile(absolute, "base64").catch(ignoring("EACCES"))) === file.base64;
}
