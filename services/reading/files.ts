import type { Call, Outcome } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { type FileReadRequest, type FileRequest, LIST_FILES, READ_FILE } from "../../commands/reading.ts";
import type { Bus } from "../../infra/bus/port.ts";
import { systemCode } from "../tools/builtin/folder/failures.ts";
import type { Folder } from "../tools/builtin/folder/folder.ts";
import { listFiles } from "./disk/list.ts";
import { projectFolder } from "./disk/project-folder.ts";
import { outcomeOf } from "./outcome.ts";
import { readFile } from "./read-file.ts";

const LISTED_AT_ONCE = 32;

/** Lists and reads the files of the project in `dir`, for its knowledge bases. */
export function serveFiles({ dir, bus }: { dir: string; bus: Bus }): void {
  const openProject = projectFolder(dir);

  bus.serve<Call<FileRequest[]>>(LIST_FILES, ({ input }, signal) => {
    const listing = openProject().then((project) => listAll(project, input, signal));
    return outcomeOf(listing.catch(explainClosed), signal);
  });

  bus.serve<Call<FileReadRequest>>(READ_FILE, ({ input }, signal) => {
    const reading = openProject().then((project) => readFile(project, input, signal));
    return outcomeOf(reading, signal);
  });
}

async function listAll(project: Folder, requests: FileRequest[], signal: AbortSignal): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];

  for (let from = 0; from < requests.length; from += LISTED_AT_ONCE) {
    const listings = requests.slice(from, from + LISTED_AT_ONCE).map((request) => listFiles(project, request, signal));
    outcomes.push(...(await Promise.all(listings.map((listing) => outcomeOf(listing.catch(explainClosed), signal)))));
    signal.throwIfAborted();
  }
  return outcomes;
}

function explainClosed(error: unknown): never {
  if (systemCode(error) !== "EACCES" && systemCode(error) !== "EPERM") throw error;

  const { path } = error as NodeJS.ErrnoException;
  throw new Problem("refused", `"${path}" is closed to this user. Allow reading it, or name it in .gitignore.`);
}
