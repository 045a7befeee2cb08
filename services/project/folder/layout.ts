// Where a project keeps its definitions.
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const YAML = /\.ya?ml$/i;

/** The files that are read in each folder. Tests, declarations and files that start with `_` are a plugin's own. */
export const FOLDERS = {
  agents: YAML,
  workflows: YAML,
  prompts: /\.md$/i,
  plugins: /^(?!_)(?!.*\.(test|spec|d)\.\w+$).*\.(ts|mts|js|mjs)$/,
};

export type Folder = keyof typeof FOLDERS;

/** Editors leave hidden files, and links to nowhere, beside the ones that are open. */
export function definitionFiles(dir: string, folder: Folder): string[] {
  return namesIn(join(dir, folder))
    .filter((name) => FOLDERS[folder].test(name) && !name.startsWith(".") && existsSync(join(dir, folder, name)))
    .sort()
    .map((name) => `${folder}/${name}`);
}

/** None, unless it is a folder. */
export function namesIn(path: string): string[] {
  return existsSync(path) && statSync(path).isDirectory() ? readdirSync(path) : [];
}

/** While a sandboxed command runs, folders hold the places of files that do not exist. */
export function isFile(dir: string, name: string): boolean {
  return statSync(join(dir, name), { throwIfNoEntry: false })?.isFile() ?? false;
}

/** The names that a YAML file may have, the usual one first. */
export function yamlNames(stem: string): string[] {
  return [`${stem}.yaml`, `${stem}.yml`];
}
