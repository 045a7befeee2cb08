// The protected paths of folder/protected.ts, in the sandbox's terms.
import { join } from "node:path";
import type { Guard } from "../../../../infra/sandbox/port.ts";
import { entryAt, exists } from "../folder/presence.ts";
import { DEFINITIONS, isPrivate, RUN_BY_OTHER_PROGRAMS } from "../folder/protected.ts";
import { readGitignore } from "../reading/gitignore.ts";
import { survey } from "../reading/survey.ts";

const SETTINGS = ["troupe.yaml", "troupe.yml"];
const TROUPES_OWN = [...SETTINGS, "troupe.*.yaml", "troupe.*.yml", ...DEFINITIONS].map((name) => `/${name}`);
const CACHES = { node_modules: [".cache", ".vite", ".vite-temp"] };

/** Each takes a mount. A loop with more relies on its snapshot alone. */
const MOST_LOOP_FILES = 300;

/** Which protected paths a command may write: none, .git and node_modules, or all that it can see. */
export type Lifted = "none" | "tools" | "all";

interface Terms {
  root: string;
  project: string;
  lifted: Lifted;
  /** A loop's globs. */
  protect: readonly string[];
  /** The other folders that the command can read. */
  around: readonly string[];
}

export async function guardOf({ root, project, lifted, protect, around }: Terms): Promise<Guard> {
  const frozen = [...(lifted === "all" ? [] : TROUPES_OWN), ...(lifted === "none" ? RUN_BY_OTHER_PROGRAMS : [])];
  const names = [...(await loadedNames(root, project)), ".troupe", ".git", ...(await modulesName(root))];

  return {
    folder: root,
    hidden: [".env*", ".troupe"],
    alsoHiddenIn: around,
    // Git would commit a file that seems empty as emptied.
    isSealed: lifted !== "none",
    frozen,
    frozenPaths: await loopFiles(root, protect),
    scratch: CACHES,
    reserved: names.filter((name) => isPrivate(name) || frozen.includes(name) || frozen.includes(`/${name}`)),
    store: join(project, ".troupe", "displaced"),
  };
}

/** The names at the top that a Troupe would load if it started now. Without settings, it loads only new settings. */
export async function loadedNames(root: string, project: string): Promise<string[]> {
  if (root !== project) return [];

  for (const name of SETTINGS) {
    if ((await entryAt(join(root, name)))?.isFile()) return [name, ".env", ...DEFINITIONS, ".troupe"];
  }
  return [...SETTINGS, ".troupe"];
}

/** Where Node is not used, a placeholder would only mislead. */
async function modulesName(root: string): Promise<string[]> {
  return (await exists(join(root, "package.json"))) ? ["node_modules"] : [];
}

async function loopFiles(root: string, protect: readonly string[]): Promise<string[]> {
  const files: string[] = [];

  for await (const path of survey(root, [...protect], (gitignore) => readGitignore(join(root, gitignore)))) {
    if (!isPrivate(path) && (await entryAt(join(root, path)))?.isFile()) files.push(join(root, path));
    if (files.length > MOST_LOOP_FILES) return [];
  }
  return files;
}
