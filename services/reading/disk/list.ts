import { lstat } from "node:fs/promises";
import { basename, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { Problem } from "../../../commands/problem.ts";
import type { FileListing, FileRequest } from "../../../commands/reading.ts";
import { ignoring } from "../../tools/builtin/folder/failures.ts";
import { Folder, within } from "../../tools/builtin/folder/folder.ts";
import { entryAt } from "../../tools/builtin/folder/presence.ts";
import { MOST_ENTRIES, walk } from "../../tools/builtin/reading/walk.ts";
import { isSecret, locate, sourceOf } from "./locate.ts";
import { stampOf, unsettledFor } from "./stamp.ts";

const STAMPED_AT_ONCE = 256;

export async function listFiles(project: Folder, request: FileRequest, signal: AbortSignal): Promise<FileListing> {
  const absolute = await locate(project, request).catch(ignoring("ENOTDIR"));
  const entry = absolute && (await entryAt(absolute));
  if (!entry) return null;

  const files = entry.isDirectory() ? await filesUnder(absolute, project, signal) : [absolute];
  return stamped(files, project, signal);
}

async function filesUnder(absolute: string, project: Folder, signal: AbortSignal): Promise<string[]> {
  const isInside = within(project.root, absolute) !== undefined;
  const folder = isInside ? project : await Folder.open(absolute);

  const start = await folder.locate(absolute);
  const { paths, complete } = await walk(folder, start, { pattern: undefined, signal, mustSeeAll: true });
  if (!complete) {
    const cause = `holds over ${MOST_ENTRIES.toLocaleString("en")} files and folders`;
    throw new Problem(
      "refused",
      `"${start.path || absolute}" ${cause}. Add smaller folders, or ignore some in .gitignore.`,
    );
  }

  // A folder outside may have the project inside it.
  const files = paths.map((path) => join(folder.root, path));
  return files.filter((file) => basename(file) !== ".gitignore" && (isInside || !isSecret(project, file)));
}

async function stamped(files: string[], project: Folder, signal: AbortSignal): Promise<FileListing> {
  const listing: NonNullable<FileListing> = [];
  let unsettled = 0;

  for (let from = 0; from < files.length; from += STAMPED_AT_ONCE) {
    signal.throwIfAborted();
    const batch = files.slice(from, from + STAMPED_AT_ONCE);
    const allStats = await Promise.all(batch.map((file) => lstat(file, { bigint: true }).catch(ignoring("ENOENT"))));

    for (const [index, file] of batch.entries()) {
      const stats = allStats[index];
      if (stats) unsettled = Math.max(unsettled, unsettledFor(stats));
      if (stats || isMisnamed(file))
        listing.push({ source: sourceOf(project, file), stamp: stats ? stampOf(stats) : "" });
    }
  }

  // Then an edit either comes before the file is read, or changes its stamp.
  if (unsettled > 0) await pause(unsettled, undefined, { signal });
  return listing;
}

/** A name that is not UTF-8 is listed with a stand-in for its bytes, by which it cannot be opened. */
export function isMisnamed(path: string): boolean {
  return path.includes("\ufffd");
}
