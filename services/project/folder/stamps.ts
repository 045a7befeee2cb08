import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const WATCHED = /^(\.env|troupe\.(.*\.)?ya?ml|agents|workflows|prompts|plugins)$/;
const DEEPEST = 5;
const MOST_FILES = 10_000;

/** For each file that definitions are read from, a text that changes whenever the file does. */
export type Stamps = ReadonlyMap<string, string>;

export function stampsOf(dir: string): Stamps {
  const stamps = new Map<string, string>();

  function visit(path: string, depth: number): void {
    const stats = attempt(() => statSync(join(dir, path)));
    if (stats?.isFile()) stamps.set(path, `${stats.ino} ${stats.size} ${stats.ctimeMs}`);
    if (!stats?.isDirectory() || depth === DEEPEST) return;

    for (const name of attempt(() => readdirSync(join(dir, path))) ?? []) {
      const isPassedOver = name.startsWith(".") || name === "node_modules" || stamps.size >= MOST_FILES;
      if (!isPassedOver) visit(`${path}/${name}`, depth + 1);
    }
  }

  for (const name of attempt(() => readdirSync(dir)) ?? []) if (WATCHED.test(name)) visit(name, 0);
  return stamps;
}

export function changedBetween(before: Stamps, after: Stamps): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((path) => before.get(path) !== after.get(path));
}

/** A file may go at any moment. */
function attempt<Result>(look: () => Result): Result | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
