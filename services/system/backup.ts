import { closeSync, existsSync, mkdtempSync, openSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Problem } from "../../commands/problem.ts";
import type { Log } from "../../infra/log/port.ts";
import { openSqliteLog } from "../../infra/log/sqlite/log.ts";
import { guarded } from "../../infra/sqlite/database.ts";
import { backUp } from "../migration/backup.ts";
import { loadProject, type ProjectOptions } from "./project.ts";
import { hasLog, openEmbeddedLog, openSharedLog } from "./stores.ts";

/** Writes the log, of whichever store, to one SQLite file, and gives the number of commits. */
export async function backUpFolder(file: string, options: ProjectOptions = {}): Promise<number> {
  const project = await loadProject({ ...options, skipsDefinitions: true });
  const { dir, settings } = project;
  const store = settings.env.TROUPE_STORE?.trim();
  const path = resolve(dir, file);

  if (!hasLog(dir, settings)) throw new Problem("invalid", "This folder has no log to back up.");
  if (existsSync(path)) throw new Problem("invalid", `${file} exists, and is left as it is. Choose a new name.`);
  if (!statSync(dirname(path), { throwIfNoEntry: false })?.isDirectory()) {
    throw new Problem("invalid", `There is no folder ${dirname(file)}.`);
  }

  const source = store ? await openSharedLog(store, project) : openEmbeddedLog(dir);
  return writeWhole(path, (target) => backUp(source, target)).finally(() => source.close());
}

/** The file appears only once it is complete, and only its owner can read it. */
async function writeWhole(path: string, fill: (target: Log) => Promise<number>): Promise<number> {
  const folder = guarded(path, () => mkdtempSync(`${path}.partial-`));
  const draft = join(folder, "log.db");

  try {
    closeSync(openSync(draft, "wx", 0o600));
    const target = openSqliteLog(draft);
    const count = await fill(target).finally(() => target.close());

    renameSync(draft, path);
    return count;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
