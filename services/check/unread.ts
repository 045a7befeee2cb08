// Files that look like definitions, and that Troupe would pass over without a word.
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { FOLDERS } from "../project/project.ts";
import type { Remark } from "./remark.ts";

type Folder = keyof typeof FOLDERS;

const NAMES = Object.keys(FOLDERS) as Folder[];

/** Left out on purpose, or left behind by an editor. */
const SET_ASIDE = /^[._#]|^readme\b|~$|\.(bak|orig|old|off|disabled|example|sample|swp)$|\.(test|spec|d)\.\w+$/i;
const LIKE_YAML = /\.(ya?ml\W|(yam|ymal|yalm|json|txt|[mc]?[jt]s)$)|^[^.]+$/i;

const LOOKALIKES: Record<Folder, { pattern: RegExp; wanted: string }> = {
  agents: { pattern: LIKE_YAML, wanted: "NAME.yaml" },
  workflows: { pattern: LIKE_YAML, wanted: "NAME.yaml" },
  prompts: { pattern: /\.(md\W|(markdown|txt|liquid)$)/i, wanted: "NAME.md" },
  plugins: { pattern: /\.(m?[jt]s\.txt|c[jt]s|[jt]sx|m?[jt]s)$/i, wanted: "NAME.ts, .mts, .js or .mjs" },
};

export function withoutSettings(dir: string): Remark {
  const found = NAMES.filter((folder) => namesIn(join(dir, folder)).length > 0).map((folder) => `${folder}/`);
  const near = namesIn(dir).find((name) => /^troupe\.(ya?ml|json|toml)/i.test(name));

  const effect = found.length > 0 ? `nothing in ${found.join(", ")} is read` : "there is nothing to check here";
  const remedy = near ? `Rename ${near}.` : "Add it. It may be empty.";
  return { file: "troupe.yaml", line: 1, message: `there is no such file, so ${effect}. ${remedy}` };
}

export function unreadFiles(dir: string): Remark[] {
  return NAMES.flatMap((folder) =>
    namesIn(join(dir, folder)).flatMap((name) => {
      const message = SET_ASIDE.test(name) ? undefined : whyUnread(join(dir, folder, name), folder, name);
      return message ? { file: `${folder}/${name}`, line: 1, message } : [];
    }),
  );
}

/** Only a guess, since a repository may have an agent/ of its own. */
export function misnamedFolders(dir: string): Remark[] {
  return namesIn(dir).flatMap((name) => {
    const meant = NAMES.find((folder) => [folder, folder.slice(0, -1)].includes(name.toLowerCase()));
    if (!meant || existsSync(join(dir, meant)) || !holdsDefinitions(join(dir, name), meant)) return [];

    return { file: name, line: 1, message: `this folder is not read. Did you mean ${meant}/?` };
  });
}

function whyUnread(path: string, folder: Folder, name: string): string | undefined {
  const { pattern, wanted } = LOOKALIKES[folder];
  const aside = "or begin its name with _ to set it aside.";

  if (!existsSync(path)) return "it is a link to nowhere. Mend it, or delete it.";

  // A plugin's own modules may be in a folder below.
  if (statSync(path).isDirectory()) {
    const isLost = folder !== "plugins" && holdsDefinitions(path, folder);
    return isLost ? `folders in ${folder}/ are not read. Move its files up, ${aside}` : undefined;
  }

  const isLost = !FOLDERS[folder].test(name) && pattern.test(name);
  return isLost ? `it is not read: ${folder}/ takes only ${wanted}. Rename or move it, ${aside}` : undefined;
}

function holdsDefinitions(path: string, folder: Folder): boolean {
  return namesIn(path).some((name) => FOLDERS[folder].test(name) && !SET_ASIDE.test(name));
}

function namesIn(path: string): string[] {
  return existsSync(path) && statSync(path).isDirectory() ? readdirSync(path) : [];
}
