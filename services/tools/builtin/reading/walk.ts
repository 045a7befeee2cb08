import type { Dirent } from "node:fs";
import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import { ignoring } from "../folder/failures.ts";
import type { Folder, Place } from "../folder/folder.ts";
import { type IgnoreRules, notIgnored, rulesInside } from "./gitignore.ts";
import { globFilter } from "./glob.ts";

export const SKIPPED = new Set([".git", "node_modules"]);
export const MOST_ENTRIES = 200_000;
/** Entries matched at a stretch, so that a huge folder is not mistaken for a slow pattern. */
export const BATCH = 1000;

export const WALK_CUT = `Stopped after looking at ${MOST_ENTRIES} files and folders. Give a narrower path.`;

interface WalkOptions {
  pattern: string | undefined;
  signal: AbortSignal;
  /** A folder that is closed is then an error, and does not pass for an empty one. */
  mustSeeAll?: boolean;
}

interface Walk {
  /** Relative to the user's folder, in order. */
  paths: string[];
  complete: boolean;
}

/** The regular files at or under a place. Links are passed over, so the walk cannot loop or leave the folder. */
export async function walk(
  folder: Folder,
  start: Place,
  { pattern, signal, mustSeeAll = false }: WalkOptions,
): Promise<Walk> {
  const matching = await globFilter(pattern, start.path);
  if (!(await lstat(start.absolute)).isDirectory()) return { paths: matching([start.path]), complete: true };

  const paths: string[] = [];
  let room = MOST_ENTRIES;

  async function visit(base: string, around: IgnoreRules): Promise<void> {
    const rules = await rulesInside(folder.root, base, around);
    const entries = await entriesOf(folder, base, mustSeeAll);

    for (let from = 0; from < entries.length && room >= 0; from += BATCH) {
      signal.throwIfAborted();
      const batch = entries.slice(from, from + BATCH);
      const shown = notIgnored(batch, rules);
      room -= batch.length;

      paths.push(...matching(shown.filter((path) => !path.endsWith("/"))));
      for (const inner of shown.filter((path) => path.endsWith("/"))) {
        if (room >= 0) await visit(inner, rules);
      }
    }
  }

  await visit(start.path && `${start.path}/`, await rulesAround(folder, start.path));
  return { paths: paths.sort(), complete: room >= 0 };
}

async function rulesAround(folder: Folder, path: string): Promise<IgnoreRules> {
  let rules: IgnoreRules = [];
  let base = "";

  for (const name of path.split("/").filter(Boolean)) {
    rules = await rulesInside(folder.root, base, rules);
    base += `${name}/`;
  }

  return rules;
}

/** Paths of files, and of folders with a slash at the end. A folder that is gone holds nothing. */
async function entriesOf(folder: Folder, base: string, mustSeeAll: boolean): Promise<string[]> {
  const listing = readdir(join(folder.root, base), { withFileTypes: true });
  const closed = mustSeeAll ? [] : ["EACCES", "EPERM"];
  const entries: Dirent[] = (await listing.catch(ignoring("ENOENT", ...closed))) ?? [];

  return entries
    .filter((entry) => entry.isFile() || entry.isDirectory())
    .filter(({ name }) => !SKIPPED.has(name) && !folder.hides(base + name))
    .map((entry) => base + entry.name + (entry.isDirectory() ? "/" : ""));
}
