// A folder with no troupe.yaml works too, so a person who meant to be in a project has to be told that they are not.
import { dirname, relative, resolve } from "node:path";
import { isFile, namesIn, yamlNames } from "./layout.ts";
import { misnamedSettings } from "./unread.ts";

/** Why it looks as if a project was meant, in a folder that is none. */
export function missedProject(dir: string): string | undefined {
  const here = resolve(dir);
  if (isProject(here)) return undefined;

  const misnamed = misnamedSettings(namesIn(here));
  if (misnamed) return `${misnamed} is not read, so this folder is no project. Rename it to troupe.yaml.`;

  const above = projectAbove(here);
  if (above === undefined) return undefined;

  const effect =
    "Its settings, definitions and runs are not used here, and this folder keeps its own runs in .troupe/.";
  return `The project is in ${above}, not in this folder. ${effect} To work in it: cd ${relative(here, above)}`;
}

function projectAbove(dir: string): string | undefined {
  const parent = dirname(dir);
  if (parent === dir) return undefined;

  return isProject(parent) ? parent : projectAbove(parent);
}

function isProject(dir: string): boolean {
  return yamlNames("troupe").some((name) => isFile(dir, name));
}
