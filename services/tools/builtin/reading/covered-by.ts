import { folded } from "../folder/protected.ts";
import type { PathFilter } from "./glob.ts";
import { withinTimeLimit } from "./time-limit.ts";

const CULPRIT = "A glob in protect";

interface Rule {
  /** It starts with "!", and lets go of what earlier globs cover. */
  exempts: boolean;
  /** Relative to the working folder. */
  patterns: string[];
}

/**
 * Keeps the paths that the globs of `protect` cover, ignoring case. As in .gitignore, a glob with no slash but
 * a last one matches at any depth, a folder covers all in it, and the last glob to match decides.
 */
export async function coveredBy(globs: readonly string[]): Promise<PathFilter> {
  if (globs.length === 0) return () => [];

  const { default: picomatch } = await import("picomatch");
  const rules = withinTimeLimit(CULPRIT, () =>
    globs.map(ruleOf).map(({ exempts, patterns }) => ({ exempts, matches: picomatch(patterns, { dot: true }) })),
  );

  function isCovered(path: string): boolean {
    const name = folded(path);
    return rules.findLast(({ matches }) => matches(name))?.exempts === false;
  }

  return (paths) => (paths.length === 0 ? [] : withinTimeLimit(CULPRIT, () => paths.filter(isCovered)));
}

function ruleOf(glob: string): Rule {
  const exempts = /^![^(]/.test(glob);
  const text = folded(exempts ? glob.slice(1) : glob);

  const name = text.replace(/^\.?\/|^\.$/, "").replace(/\/$/, "") || "*";
  const path = /\/./.test(text) ? name : `**/${name}`;
  const inside = `${path}/**/*`;

  return { exempts, patterns: text.endsWith("/") && name !== "*" ? [inside] : [path, inside] };
}
