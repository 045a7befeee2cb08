import type { Dirent } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Problem } from "../../../../commands/problem.ts";
import { ignoring } from "../folder/failures.ts";
import { coveredBy } from "./covered-by.ts";
import { type IgnoreRules, notIgnored, rulesWith } from "./gitignore.ts";
import type { PathFilter } from "./glob.ts";
import { BATCH, MOST_ENTRIES, SKIPPED } from "./walk.ts";

interface Entry {
  /** A folder's ends in a slash. */
  path: string;
  isLink: boolean;
}

/** The text of the .gitignore at this path, if there is one to heed. */
type Gitignores = (path: string) => Promise<string | undefined> | string | undefined;

/**
 * The files and links that the globs cover, and the .gitignore files that were heeded, unless they are ignored.
 * Unlike a listing for a model, it hides no link and is never cut short.
 */
export async function* survey(root: string, protect: string[], gitignores: Gitignores): AsyncGenerator<string> {
  if (protect.length === 0) return;

  const covered = await coveredBy(protect);
  let room = MOST_ENTRIES;

  async function* visit(base: string, around: IgnoreRules): AsyncGenerator<string> {
    const gitignore = `${base}.gitignore`;
    const own = await gitignores(gitignore);
    const rules = await rulesWith(own, base, around);
    const entries = await entriesOf(root, base);

    room -= entries.length;
    if (room < 0) throw tooManyEntries(root);

    for (let from = 0; from < entries.length; from += BATCH) {
      const shown = notIgnoredAmong(entries.slice(from, from + BATCH), rules);
      const heeded = shown.filter(({ path }) => path === gitignore && own !== undefined);

      yield* new Set([...coveredAmong(shown, covered), ...pathsOf(heeded)]);
      for (const inner of pathsOf(shown).filter(isFolder)) yield* visit(inner, rules);
    }
  }

  yield* visit("", []);
}

function notIgnoredAmong(entries: Entry[], rules: IgnoreRules): Entry[] {
  const shown = new Set(notIgnored(pathsOf(entries), rules));
  return entries.filter(({ path }) => shown.has(path));
}

/** A link may stand for a folder, so it is covered too if a file in it would be. */
function coveredAmong(entries: Entry[], covered: PathFilter): string[] {
  const files = pathsOf(entries).filter((path) => !isFolder(path));
  const insideLinks = entries.filter(({ isLink }) => isLink).map(({ path }) => `${path}/_`);

  return [...covered(files), ...covered(insideLinks).map(dirname)];
}

function pathsOf(entries: Entry[]): string[] {
  return entries.map(({ path }) => path);
}

function isFolder(path: string): boolean {
  return path.endsWith("/");
}

/** A folder that is closed or gone holds nothing. */
async function entriesOf(root: string, base: string): Promise<Entry[]> {
  const listing = readdir(join(root, base), { withFileTypes: true });
  const entries: Dirent[] = (await listing.catch(ignoring("ENOENT", "EACCES", "EPERM"))) ?? [];

  return entries
    .filter((entry) => entry.isFile() || entry.isDirectory() || entry.isSymbolicLink())
    .filter(({ name }) => !SKIPPED.has(name) && name !== ".troupe")
    .map((entry) => ({ path: base + entry.name + (entry.isDirectory() ? "/" : ""), isLink: entry.isSymbolicLink() }));
}

function tooManyEntries(root: string): Problem {
  return new Problem(
    "refused",
    `${root} holds over ${MOST_ENTRIES} files and folders, too many to look through for protected ones. ` +
      "List the generated ones in .gitignore, or set protect: [].",
  );
}
