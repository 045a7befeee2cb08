// What to tell someone whose files or runs are not where the command looked.
import { existsSync } from "node:fs";
import { FOLDERS } from "../project/folder/layout.ts";
import { missedProject } from "../project/folder/whereabouts.ts";
import { loadSettings } from "../project/settings/settings.ts";
import { say } from "./terminal/output.ts";

/** A check that read no definitions would pass whatever they say. */
export function unreadDefinitions(): string[] {
  const unread = loadSettings(".", process.env).isProject ? [] : Object.keys(FOLDERS).filter(existsSync);
  return unread.map((folder) => `${folder}/ was not read. It is loaded only beside a troupe.yaml, which may be empty.`);
}

/** What is not here may be the project's, in a folder above. */
export function sayMissedProject(dir = "."): void {
  const notice = missedProject(dir);
  if (notice) say(`warning: ${notice}`);
}
