import { stat } from "node:fs/promises";
import { Folder } from "../../tools/builtin/folder/folder.ts";
import { stampOf, unsettledFor } from "./stamp.ts";

/** Opening a folder lists it, which is too slow to do for each of its files. It is opened again once it changes. */
export function projectFolder(dir: string): () => Promise<Folder> {
  let kept: { stamp: string; folder: Promise<Folder> } | undefined;

  return async () => {
    const stats = await stat(dir, { bigint: true }).catch(() => undefined);
    if (!stats || unsettledFor(stats) > 0) return Folder.open(dir);

    const stamp = stampOf(stats);
    if (kept?.stamp !== stamp) {
      kept = { stamp, folder: Folder.open(dir) };
      kept.folder.catch(() => {
        kept = undefined;
      });
    }

    return kept.folder;
  };
}
