import { basename, relative } from "node:path";
import { z } from "zod";
import { withinTimeLimit } from "./time-limit.ts";

export const Glob = z
  .string()
  .min(1)
  .max(500)
  .describe('Only files that match this glob, such as "*.{ts,js}" (at any depth) or "src/**/*.test.ts".');

export type PathFilter = (paths: string[]) => string[];

/** Keeps the paths that match, whether the glob was meant from the user's folder or from `start`. */
export async function globFilter(glob: string | undefined, start: string): Promise<PathFilter> {
  if (glob === undefined) return (paths) => paths;

  const { default: picomatch } = await import("picomatch");
  const culprit = `The pattern "${glob}"`;
  const negated = /^![^(]/.test(glob);
  const matches = withinTimeLimit(culprit, () => picomatch(negated ? glob.slice(1) : glob, { dot: true }));

  const spellings = (path: string) => (glob.includes("/") ? [path, relative(start, path)] : [basename(path)]);
  const wanted = (path: string) => spellings(path).some((spelling) => matches(spelling)) !== negated;

  return (paths) => withinTimeLimit(culprit, () => paths.filter(wanted));
}
