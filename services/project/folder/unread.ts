// Files that look like definitions, and that Troupe would pass over without a word.
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { didYouMean } from "../../../commands/suggestion.ts";
import { FOLDERS, type Folder, isFile, namesIn } from "./layout.ts";

/** A file or a folder, and why it is not read. */
export interface Unread {
  file: string;
  message: string;
}

const NAMES = Object.keys(FOLDERS) as Folder[];

/** Left out on purpose, or left behind by an editor. */
const SET_ASIDE = /^[._#]|^readme\b|~$|\.(bak|orig|old|off|disabled|example|sample|swp)$|\.(test|spec|d)\.\w+$/i;
const LIKE_YAML = /\.(ya?ml\W|(yam|ymal|yalm|json|txt|[mc]?[jt]s)$)|^[^.]+$/i;

const LIKE_SETTINGS = /^\.?(tro?upe?|troope?|torupe|truope)\.((ya?ml)(\.(txt|ya?ml))?|yam|ymal|yalm|json|toml|txt)$/i;

const LOOKALIKES: Record<Folder, { pattern: RegExp; wanted: string }> = {
  agents: { pattern: LIKE_YAML, wanted: "NAME.yaml" },
  workflows: { pattern: LIKE_YAML, wanted: "NAME.yaml" },
  prompts: { pattern: /\.(md\W|(markdown|txt|liquid)$)/i, wanted: "NAME.md" },
  plugins: { pattern: /\.(m?[jt]s\.txt|c[jt]s|[jt]sx|m?[jt]s)$/i, wanted: "NAME.ts, .mts, .js or .mjs" },
};

/** Of the names in a folder with no troupe.yaml, one that was meant to be it. */
export function misnamedSettings(names: string[]): string | undefined {
  return names.find((name) => LIKE_SETTINGS.test(name) && !/^troupe\.ya?ml$/.test(name));
}

/** Beside a troupe.yaml: `.env` and the settings of an environment, as an editor has named them. */
export function unreadSettings(dir: string): Unread[] {
  return namesIn(dir).flatMap((file) => {
    const stage = /^troupe\.([\w-]+)\.ya?ml(\.txt)?$/i.exec(file)?.[1];
    const meant = stage ? `troupe.${stage}.yaml` : /^(\.env(\.txt)?|env\.txt)$/i.test(file) && ".env";
    if (!meant || isFile(dir, meant) || isFile(dir, meant.replace(/yaml$/, "yml")) || !isFile(dir, file)) return [];

    return { file, message: `it is not read. Rename it to ${meant}.` };
  });
}

export function unreadFiles(dir: string, folders = NAMES): Unread[] {
  return folders.flatMap((folder) =>
    namesIn(join(dir, folder)).flatMap((name) => {
      const message = SET_ASIDE.test(name) ? undefined : whyUnread(join(dir, folder, name), folder, name);
      return message ? { file: `${folder}/${name}`, message } : [];
    }),
  );
}

/** Only a guess, since a repository may have an agent/ of its own. */
export function misnamedFolders(dir: string, folders = NAMES): Unread[] {
  return namesIn(dir).flatMap((name) => {
    const meant = folders.find((folder) => !SET_ASIDE.test(name) && didYouMean(name, [folder]));
    if (!meant || existsSync(join(dir, meant)) || !holdsDefinitions(join(dir, name), meant)) return [];

    return { file: name, message: `this folder is not read. Did you mean ${meant}/?` };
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
