import type { Stats } from "node:fs";
import { lstat } from "node:fs/promises";
import { ignoring } from "./failures.ts";

/** Whatever has that name, if anything does. A link at its end is not followed. */
export function entryAt(path: string): Promise<Stats | undefined> {
  return lstat(path).catch(ignoring("ENOENT", "ENOTDIR"));
}

export async function exists(path: string): Promise<boolean> {
  return (await entryAt(path)) !== undefined;
}
