import { existsSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { dataFolderOf } from "../../project/folder/data-folder.ts";

const LEFT_BY_PLUGINS = ["cache", ".gitignore"];

/** Loading plugins makes the data folder, for their compiled code. It goes again if it was not there before. */
export async function leavingNoTrace<Result>(dir: string, work: () => Promise<Result>): Promise<Result> {
  const folder = dataFolderOf(dir);
  if (existsSync(folder)) return work();

  return work().finally(() => remove(folder));
}

/** Anything else in it belongs to a run that has begun meanwhile, so the folder is never removed as a whole. */
function remove(folder: string): void {
  try {
    if (!readdirSync(folder).every((name) => LEFT_BY_PLUGINS.includes(name))) return;

    for (const name of LEFT_BY_PLUGINS) rmSync(join(folder, name), { recursive: true, force: true });
    rmdirSync(folder);
  } catch {
    // It was never made, or is now in use.
  }
}
