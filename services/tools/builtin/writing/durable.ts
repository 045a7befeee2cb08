import { mkdir, open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { ignoring } from "../folder/failures.ts";

export const OWNER_ONLY = 0o700;

export interface Permissions {
  mode: number;
  uid: number;
  gid: number;
}

/** Creates a file and flushes it. It survives a power cut only once its folder is flushed too. */
export async function createFile(path: string, content: Uint8Array | string, like?: Permissions): Promise<void> {
  const file = await open(path, "wx", like?.mode);

  try {
    await file.writeFile(content);
    if (like) {
      // Only root may give a file away, and some file systems have neither owners nor modes.
      await file.chown(like.uid, like.gid).catch(ignoring("EPERM", "EINVAL", "ENOTSUP"));
      await file.chmod(like.mode).catch(ignoring("EPERM", "ENOTSUP"));
    }
    await file.sync();
  } finally {
    await file.close();
  }
}

/** Creates a folder and its parents, durably. */
export async function createFolder(path: string, mode?: number): Promise<void> {
  const first = await mkdir(path, { recursive: true, mode });
  if (first === undefined) return;

  for (let created = path; created.length >= first.length; created = dirname(created)) {
    await flushFolder(dirname(created));
  }
}

/** Renames, durably. */
export async function move(from: string, to: string): Promise<void> {
  await rename(from, to);
  await flushFolder(dirname(to));
}

/** Writes a file whole or not at all. The spare name must be on its file system, and is the caller's alone. */
export async function replaceByWayOf(
  spare: string,
  path: string,
  content: Uint8Array | string,
  like?: Permissions,
): Promise<void> {
  await rm(spare, { force: true });

  try {
    await createFile(spare, content, like);
    await move(spare, path);
  } finally {
    await rm(spare, { force: true });
  }
}

export async function flushFolder(path: string): Promise<void> {
  const folder = await open(path, "r");

  try {
    // Some network file systems cannot flush a folder.
    await folder.sync().catch(ignoring("EINVAL", "ENOTSUP"));
  } finally {
    await folder.close();
  }
}
