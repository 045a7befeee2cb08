import { access, constants, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Problem } from "../../../../commands/problem.ts";
import type { ToolContext } from "../../define.ts";
import { ignoring, systemCode } from "../folder/failures.ts";
import type { Folder, Place } from "../folder/folder.ts";
import { exists } from "../folder/presence.ts";
import { openRegularFile } from "../folder/regular-file.ts";
import { createFolder, move, replaceByWayOf } from "./durable.ts";
import { type Change, type FileVersion, hashOf, JournalEntry } from "./journal.ts";
import { inTurn } from "./turns.ts";

const LARGEST_MIB = 16;
export const LARGEST_BYTES = LARGEST_MIB * 1024 * 1024;

/** Works out a file's new content, and the call's output, from its present content if it has any. */
type Revise = (present: Uint8Array | undefined) => { bytes: Uint8Array; output: Change["output"] };

/** Changes a file atomically, and once for each key, however often it is called and wherever a call dies. */
export function changeFile(
  project: string,
  folder: Folder,
  place: Place,
  context: ToolContext,
  revise: Revise,
): Promise<Change["output"]> {
  const entry = new JournalEntry(project, context);

  return inTurn(place.absolute, async () => {
    try {
      const change = (await entry.read()) ?? (await prepare(folder, place, entry, revise, context.signal));
      if (await exists(entry.staged)) await apply(change, place, entry);

      return change.output;
    } finally {
      await entry.removeDrafts();
    }
  });
}

async function prepare(
  folder: Folder,
  place: Place,
  entry: JournalEntry,
  revise: Revise,
  signal: AbortSignal,
): Promise<Change> {
  signal.throwIfAborted();

  const before = await readVersion(place);
  // A rename would replace a read-only file without complaint.
  if (before) await access(place.absolute, constants.W_OK);

  const { bytes, output } = revise(before?.bytes);
  const change: Change = {
    path: place.path,
    before: before ? { hash: hashOf(before.bytes), mode: before.mode, uid: before.uid, gid: before.gid } : null,
    after: { hash: hashOf(bytes) },
    newFolders: await missingFolders(folder.root, dirname(place.path)),
    output,
  };

  return entry.record(change, before, bytes);
}

async function apply(change: Change, place: Place, entry: JournalEntry): Promise<void> {
  const spare = entry.spareBeside(place.absolute);
  await rm(spare, { force: true });

  const present = await readVersion(place);
  const hash = present && hashOf(present.bytes);
  if (hash === change.after.hash) return entry.markMade();

  if (hash !== change.before?.hash || place.path !== change.path) {
    throw new Problem(
      "refused",
      `"${change.path}" was changed by somebody else while this write was under way, so it was left as it is. ` +
        "Read it again, and redo the change if it is still needed.",
    );
  }

  await createFolder(dirname(place.absolute));
  try {
    await move(entry.staged, place.absolute);
  } catch (error) {
    if (systemCode(error) !== "EXDEV") throw error;

    // A rename cannot leave its file system, so a file on another one is replaced from a copy beside it.
    await replaceByWayOf(spare, place.absolute, await readFile(entry.staged), present);
  }
  await entry.markMade();
}

export async function readVersion(place: Pick<Place, "absolute" | "path">): Promise<FileVersion | undefined> {
  const file = await openRegularFile(place).catch(ignoring("ENOENT"));
  if (!file) return undefined;

  try {
    const { size, mode, uid, gid } = await file.stat();
    if (size > LARGEST_BYTES) throw tooLarge(place.path);

    return { bytes: await file.readFile(), mode: mode & 0o7777, uid, gid };
  } finally {
    await file.close();
  }
}

export function tooLarge(path: string): Problem {
  return new Problem("invalid", `"${path}" is too large: file tools change files of up to ${LARGEST_MIB} MiB.`);
}

async function missingFolders(root: string, path: string): Promise<string[]> {
  if (path === "." || (await exists(join(root, path)))) return [];
  return [path, ...(await missingFolders(root, dirname(path)))];
}
