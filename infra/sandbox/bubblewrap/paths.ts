import { dirname } from "node:path";

/** Never the user's PATH: it may name a folder, such as .venv/bin, that a confined command can write to. */
export const SYSTEM_PATH = "/usr/bin:/bin:/usr/local/bin:/run/current-system/sw/bin";

/** Whether the path is the folder, or lies in it. */
export function holds(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

/** The folders that lie between the two. */
export function between(folder: string, path: string): string[] {
  const parent = dirname(path);
  return parent === folder || !holds(folder, parent) ? [] : [...between(folder, parent), parent];
}
