import { cp, readdir, rm, rmdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { systemCode } from "../folder/failures.ts";
import { entryAt, exists } from "../folder/presence.ts";
import { createFolder, move } from "../writing/durable.ts";
import { hashOf } from "../writing/journal.ts";

/** Leaves room for the ending, within the 255 bytes that a file system allows. */
const LONGEST_NAME = 240;

/** Moves whatever is at the path into the store. It may be the user's own work, so nothing there is overwritten. */
export async function displace(root: string, path: string, store: string): Promise<void> {
  const from = join(root, path);
  const stats = await entryAt(from);
  if (!stats) return;

  if (stats.isDirectory()) {
    for (const name of await readdir(from)) await displace(root, join(path, name), store);
    return rmdir(from);
  }

  const to = await freeName(join(store, path));
  await createFolder(dirname(to));
  await moveAnywhere(from, to);
}

/** The ending keeps test runners, which look in .troupe/ too, from taking it for a test. */
async function freeName(wanted: string): Promise<string> {
  const name = basename(wanted);
  const stem = Buffer.byteLength(name) > LONGEST_NAME ? join(dirname(wanted), hashOf(name)) : wanted;

  let free = `${stem}.kept`;
  for (let count = 2; await exists(free); count++) free = `${stem}.kept${count}`;
  return free;
}

async function moveAnywhere(from: string, to: string): Promise<void> {
  try {
    await move(from, to);
  } catch (error) {
    if (systemCode(error) !== "EXDEV") throw error;

    await cp(from, to, { verbatimSymlinks: true });
    await rm(from);
  }
}
