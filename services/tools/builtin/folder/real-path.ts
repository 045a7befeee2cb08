import { readlink, realpath } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { Problem } from "../../../../commands/problem.ts";
import { ignoring } from "./failures.ts";

const MOST_LINKS = 40;

/** Where an absolute path leads with every link followed, even if its end, or a link's, does not exist yet. */
export function realPath(path: string): Promise<string> {
  let links = 0;

  async function follow(path: string): Promise<string> {
    const existing = await realpath(path).catch(ignoring("ENOENT"));
    if (existing !== undefined) return existing;

    const parent = await follow(dirname(path));
    const entry = join(parent, basename(path));
    const target = await readlink(entry).catch(ignoring("ENOENT", "EINVAL"));
    if (target === undefined) return entry;

    if (++links > MOST_LINKS) throw new Problem("invalid", `"${basename(path)}" is a loop of symbolic links.`);
    return follow(resolve(parent, target));
  }

  return follow(path);
}
