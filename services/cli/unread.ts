import { existsSync } from "node:fs";
import { FOLDERS } from "../project/project.ts";
import { loadSettings } from "../project/settings.ts";

/** A check that read no definitions would pass whatever they say. */
export function unreadDefinitions(): string[] {
  const unread = loadSettings(".", process.env).isProject ? [] : Object.keys(FOLDERS).filter(existsSync);
  return unread.map((folder) => `${folder}/ was not read. It is loaded only beside a troupe.yaml, which may be empty.`);
}
