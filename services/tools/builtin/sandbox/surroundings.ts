// What git and Node look for outside the working folder.
import { readFile, realpath } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { entryAt, exists } from "../folder/presence.ts";

export interface Repository {
  /** The top of the checkout. */
  top: string;
  /** Where its objects and branches are. */
  store: string;
}

/** Git is not asked: it would believe a folder that a command has dressed up as a bare repository. */
export async function repositoryOf(root: string): Promise<Repository | undefined> {
  for (const top of upFrom(root)) {
    const store = await storeOf(join(top, ".git")).catch(() => undefined);
    if (store && (await exists(join(store, "objects")))) return { top, store };
  }
  return undefined;
}

/** Each node_modules that Node would search, free of links. */
export async function modulesFor(root: string): Promise<string[]> {
  const found = await Promise.all(upFrom(root).map((top) => realpath(join(top, "node_modules")).catch(() => "")));
  return found.filter((path) => basename(path) === "node_modules");
}

async function storeOf(dotGit: string): Promise<string> {
  if (!(await entryAt(dotGit))?.isFile()) return realpath(dotGit);

  const own = resolve(dirname(dotGit), (await readFile(dotGit, "utf8")).replace(/^gitdir:/, "").trim());
  const shared = await readFile(join(own, "commondir"), "utf8").catch(() => ".");
  return realpath(resolve(own, shared.trim()));
}

function upFrom(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...upFrom(dirname(folder))];
}
