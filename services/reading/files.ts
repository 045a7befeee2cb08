import type { Call } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { type FileReadRequest, type FileRequest, LIST_FILES, READ_FILE } from "../../commands/reading.ts";
import type { Bus } from "../../infra/bus/port.ts";
import { systemCode } from "../tools/builtin/folder/failures.ts";
import { Folder } from "../tools/builtin/folder/folder.ts";
import { listFiles } from "./disk/list.ts";
import { projectFolder } from "./disk/project-folder.ts";
import { outcomeOf } from "./outcome.ts";
import { readFile } from "./read-file.ts";

/** Lists and reads the files of the project in `dir`, for its knowledge bases. */
export function serveFiles({ dir, bus }: { dir: string; bus: Bus }): void {
  const openProject = projectFolder(dir);

  bus.serve<Call<FileRequest>>(LIST_FILES, ({ input }, signal) => {
    const listing = Folder.open(dir).then((project) => listFiles(project, input, signal));
    return outcomeOf(listing.catch(explainClosed), signal);
  });

  bus.serve<Call<FileReadRequest>>(READ_FILE, ({ input }, signal) => {
    const reading = openProject().then((project) => readFile(project, input, signal));
    return outcomeOf(reading, signal);
  });
}

function explainClosed(error: unknown): never {
  if (systemCode(error) !== "EACCES" && systemCode(error) !== "EPERM") throw error;

  const { path } = error as NodeJS.ErrnoException;
  throw new Problem("refused", `"${path}" is closed to this user. Allow reading it, or name it in .gitignore.`);
}
