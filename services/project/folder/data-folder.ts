import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export function dataFolderOf(dir: string): string {
  return join(dir, ".troupe");
}

/** It holds whatever the runs have read, so it is private to its owner and keeps itself out of git. */
export function makeDataFolder(dir: string): string {
  const folder = dataFolderOf(dir);
  const ignore = join(folder, ".gitignore");

  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!statSync(ignore, { throwIfNoEntry: false })?.size) writeFileSync(ignore, "*\n");
  return folder;
}

/** For what can do without it, since most hosts may have their folder read-only. */
export function tryDataFolder(dir: string): string | undefined {
  try {
    return makeDataFolder(dir);
  } catch {
    return undefined;
  }
}
