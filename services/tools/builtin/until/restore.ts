import { symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { explainingFailures } from "../folder/failures.ts";
import { entryAt } from "../folder/presence.ts";
import { createFile, createFolder } from "../writing/durable.ts";
import type { Differences } from "./differences.ts";
import { displace } from "./displace.ts";
import type { KeptFile } from "./snapshot.ts";

/** Whatever is in the way goes to the store. A file that a kill leaves half written is just one more difference. */
export async function restore(root: string, { added, changed }: Differences, store: string): Promise<void> {
  for (const path of added) await explainingFailures(path, () => displace(root, path, store));
  for (const file of changed) await explainingFailures(file.path, () => putBack(root, file, store));
}

async function putBack(root: string, file: KeptFile, store: string): Promise<void> {
  const absolute = join(root, file.path);

  await makePlainFolder(root, dirname(file.path), store);
  await displace(root, file.path, store);

  if ("linksTo" in file) await symlink(file.linksTo, absolute);
  else await createFile(absolute, Buffer.from(file.base64, "base64"), file);
}

/** Outermost first, so that nothing is ever moved or written through a link. */
async function makePlainFolder(root: string, folder: string, store: string): Promise<void> {
  if (folder === ".") return;

  await makePlainFolder(root, dirname(folder), store);
  if ((await entryAt(join(root, folder)))?.isDirectory()) return;

  await displace(root, folder, store);
  await createFolder(join(root, folder));
}
