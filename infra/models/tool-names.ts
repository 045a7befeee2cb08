import { createHash } from "node:crypto";

const PORTABLE = /^[a-zA-Z_][\w-]{0,63}$/;
const HASH_LENGTH = 8;
const STEM_LENGTH = 64 - HASH_LENGTH - 1;

export interface ToolNames {
  portable(name: string): string;
  /** A name that the model made up comes back as it is. */
  original(name: string): string;
}

/** Gives each tool a name that every provider accepts. Most keep their own. */
export function toolNames(names: readonly string[]): ToolNames {
  const taken = new Set(names.filter((name) => PORTABLE.test(name)));
  const aliases = new Map<string, string>();

  for (const name of new Set(names.filter((name) => !PORTABLE.test(name)))) {
    const alias = freeAlias(name, taken);
    taken.add(alias);
    aliases.set(name, alias);
  }

  const originals = new Map([...aliases].map(([name, alias]) => [alias, name]));
  return { portable: (name) => aliases.get(name) ?? name, original: (name) => originals.get(name) ?? name };
}

/** A hash and not a counter, so that a tool keeps its alias when other tools come and go. */
function freeAlias(name: string, taken: ReadonlySet<string>): string {
  const stem = name
    .replace(/[^\w-]/g, "_")
    .replace(/^(?![a-zA-Z_])/, "_")
    .slice(0, STEM_LENGTH);

  for (let salt = 0; ; salt++) {
    const hash = createHash("sha256").update(`${salt}:${name}`).digest("hex");
    const alias = `${stem}_${hash.slice(0, HASH_LENGTH)}`;
    if (!taken.has(alias)) return alias;
  }
}
