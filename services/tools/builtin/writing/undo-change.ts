import { realpath, rm, rmdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Problem } from "../../../../commands/problem.ts";
import type { UndoContext } from "../../define.ts";
import { explainingFailures, ignoring } from "../folder/failures.ts";
import { entryAt } from "../folder/presence.ts";
import { realPath } from "../folder/real-path.ts";
import { LARGEST_BYTES, readVersion } from "./change-file.ts";
import { flushFolder, replaceByWayOf } from "./durable.ts";
import { type Change, hashOf, JournalEntry } from "./journal.ts";
import { inTurn } from "./turns.ts";

const CHANGED = "it has changed since the call";
const NO_RECORD = "the call's record in .troupe/writes/ is gone or damaged";

/** Takes a change back atomically, and once, however often it is called and wherever a call dies. */
export function undoChange(project: string, given: string, context: UndoContext): Promise<void> {
  const entry = new JournalEntry(project, { run: context.run, key: context.undoes });

  return explainingFailures(given, async () => {
    if (await entry.isMarked("undone")) return;

    const change = await entry.read();
    if (!change) throw refusal(given, NO_RECORD);

    const root = await realpath(context.dir).catch(ignoring("ENOENT"));
    if (root === undefined) throw refusal(given, `its working folder, ${context.dir}, is gone`);

    await inTurn(join(root, change.path), () => undo(root, change, entry));
  });
}

async function undo(root: string, change: Change, entry: JournalEntry): Promise<void> {
  // Another attempt may have finished while this one waited for its turn.
  if (await entry.isMarked("undone")) return;

  const file = join(root, change.path);
  const hash = await presentHash(file, change.path);
  const isBackAlready = hash === change.before?.hash && (await entry.isMarked("undoing"));

  if (!isBackAlready) {
    if (hash !== change.after.hash) throw refusal(change.path, hash === undefined ? "it is gone" : CHANGED);

    await entry.mark("undoing");
    await putBack(file, change, entry);
  }

  await removeIfEmpty(change.newFolders.map((folder) => join(root, folder)));
  await entry.mark("undone");
}

/** Undefined if there is no file. */
async function presentHash(absolute: string, path: string): Promise<string | undefined> {
  if ((await realPath(absolute)) !== absolute) throw refusal(path, "it, or a folder above it, is now a link");

  const stats = await entryAt(absolute);
  if (stats && (!stats.isFile() || stats.size > LARGEST_BYTES)) throw refusal(path, CHANGED);

  const present = await readVersion({ absolute, path });
  return present && hashOf(present.bytes);
}

async function putBack(file: string, { path, before }: Change, entry: JournalEntry): Promise<void> {
  if (!before) {
    await rm(file);
    return flushFolder(dirname(file));
  }

  const content = await entry.priorContent();
  if (!content || hashOf(content) !== before.hash) throw refusal(path, NO_RECORD);

  await replaceByWayOf(entry.spareBeside(file), file, content, before);
}

async function removeIfEmpty(folders: string[]): Promise<void> {
  for (const folder of folders) await rmdir(folder).catch(ignoring("ENOENT", "ENOTEMPTY", "EEXIST"));
}

function refusal(path: string, cause: string): Problem {
  return new Problem(
    "refused",
    `The change to "${path}" cannot be undone: ${cause}. Nothing was touched, so take it back by hand if you need to.`,
  );
}
