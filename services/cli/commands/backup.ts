import { backUpFolder } from "../../system/backup.ts";
import { EXIT, print, printJson } from "../terminal/output.ts";

export async function backup(file: string, { json }: { json?: boolean }): Promise<number> {
  const commits = await backUpFolder(file);

  if (json) printJson({ file, commits });
  else print(`Wrote ${commits.toLocaleString("en")} commits to ${file}.`);
  return EXIT.done;
}
