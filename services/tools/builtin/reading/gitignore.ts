import { lstat, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Ignore } from "ignore";
import { decodeText } from "../../../text/decode.ts";
import { ignoring } from "../folder/failures.ts";
import { withinTimeLimit } from "./time-limit.ts";

const LARGEST_BYTES = 1024 * 1024;
const CULPRIT = "A pattern in a .gitignore file";

/** The .gitignore files that bear on one folder, nearest first. A `base` is "" or ends in a slash. */
export type IgnoreRules = readonly { base: string; patterns: Ignore }[];

/** The rules inside a folder, given those around it. `base` is the folder's path: "" or ending in a slash. */
export async function rulesInside(root: string, base: string, around: IgnoreRules): Promise<IgnoreRules> {
  return rulesWith(await readGitignore(join(root, base, ".gitignore")), base, around);
}

/** The same, given the text of the folder's own .gitignore, if it has one. */
export async function rulesWith(own: string | undefined, base: string, around: IgnoreRules): Promise<IgnoreRules> {
  const { default: ignore } = await import("ignore");
  const noPatterns = () => ignore({ ignorecase: false, allowRelativePaths: true });

  // This folder was asked for by name, or let back in by a nearer rule: being in it is no reason to hide a file.
  const inherited = withinTimeLimit(CULPRIT, () =>
    around.map((rule) => {
      const path = base.slice(rule.base.length);
      if (!rule.patterns.ignores(path)) return rule;

      const foldersThisDeep = path.replace(/[^/]+/g, "*");
      return { ...rule, patterns: noPatterns().add(rule.patterns).add(`!/${foldersThisDeep}`) };
    }),
  );

  return own === undefined ? inherited : [{ base, patterns: noPatterns().add(own) }, ...inherited];
}

/** The paths that git would not ignore. A folder's path ends in a slash. */
export function notIgnored(paths: string[], rules: IgnoreRules): string[] {
  if (rules.length === 0) return paths;
  return withinTimeLimit(CULPRIT, () => paths.filter((path) => !isIgnored(path, rules)));
}

function isIgnored(path: string, rules: IgnoreRules): boolean {
  for (const { base, patterns } of rules) {
    const { ignored, unignored } = patterns.test(path.slice(base.length));
    if (ignored || unignored) return ignored;
  }

  return false;
}

/** Like git, this does not follow a link. */
export async function readGitignore(absolute: string): Promise<string | undefined> {
  const stats = await lstat(absolute).catch(ignoring("ENOENT", "EACCES"));
  if (!stats?.isFile() || stats.size > LARGEST_BYTES) return undefined;

  const bytes = await readFile(absolute).catch(ignoring("ENOENT", "EACCES"));
  return bytes && decodeText(bytes)?.text;
}
