// The protected paths of folder/protected.ts, in the sandbox's terms.
import { join } from "node:path";
import type { Guard } from "../../../../infra/sandbox/port.ts";
import { entryAt, exists } from "../folder/presence.ts";
import { DEFINITIONS, isPrivate, RUN_BY_OTHER_PROGRAMS } from "../folder/protected.ts";
import { readGitignore } from "../reading/gitignore.ts";
import { survey } from "../reading/survey.ts";
import type { Workplace } from "./workplace.ts";

const SETTINGS = ["troupe.yaml", "troupe.yml"];
const TROUPES_OWN = [...SETTINGS, "troupe.*.yaml", "troupe.*.yml", ...DEFINITIONS].map((name) => `/${name}`);
const CACHES = { node_modules: [".cache", ".vite", ".vite-temp"] };

/** Each takes a mount. A loop with more relies on its snapshot alone. */
const MOST_LOOP_FILES = 300;

interface Terms {
  root: string;
  workplace: Workplace;
  /** It may write .git and node_modules. Nothing in the sandbox may write Troupe's settings and definitions. */
  isLifted: boolean;
  /** A loop's globs. */
  protect: readonly string[];
  /** The other folders that the command can read. */
  around: readonly string[];
}

export async function guardOf({ root, workplace, isLifted, protect, around }: Terms): Promise<Guard> {
  const others = isLifted ? [] : [".git", ...(await modulesName(root))];

  return {
    folder: root,
    hidden: [".env*", ".troupe"],
    alsoHiddenIn: around,
    // Git would commit a file that seems empty as emptied.
    isSealed: isLifted,
    frozen: [...TROUPES_OWN, ...(isLifted ? [] : RUN_BY_OTHER_PROGRAMS)],
    frozenPaths: await loopFiles(root, protect),
    scratch: CACHES,
    reserved: [...new Set([...(await loadedNames(root, workplace)), ".troupe", ...others])],
    store: join(workplace.dir, ".troupe", "displaced"),
  };
}

/** The names at the top that a Troupe would load if it started now. Without settings, it loads only new settings. */
export async function loadedNames(root: string, { dir, stage }: Workplace): Promise<string[]> {
  if (root !== dir) return [];

  const overlays = stage ? [`troupe.${stage}.yaml`, `troupe.${stage}.yml`] : [];

  for (const name of SETTINGS) {
    if ((await entryAt(join(root, name)))?.isFile()) return [name, ...overlays, ".env", ...DEFINITIONS, ".troupe"];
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
