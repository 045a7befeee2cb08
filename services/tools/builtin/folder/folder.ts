import { readdir, realpath } from "node:fs/promises";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { z } from "zod";
import { Problem } from "../../../../commands/problem.ts";
import { ignoring } from "./failures.ts";
import { isPrivate, isProtected } from "./protected.ts";
import { realPath } from "./real-path.ts";

export const Path = z
  .string()
  .min(1)
  .max(4096)
  .refine((path) => !path.includes("\0"), "must not contain a NUL character");

/** A file or folder, existing or not, that is known to be inside the user's folder. */
export interface Place {
  /** Free of links. */
  absolute: string;
  /** The same, relative to the user's folder. */
  path: string;
  /** The relative paths that it goes by: as given, and as resolved. */
  names: string[];
  private: boolean;
  protected: boolean;
}

/** A protected name at the top that is a link, such as plugins -> src/plugins. Its target is protected too. */
interface Alias {
  name: string;
  target: string;
}

/** The user's folder as it stands during one call. Every path from a model passes through here. */
export class Folder {
  /** Free of links. */
  readonly root: string;
  readonly #dir: string;
  readonly #aliases: Alias[];

  static async open(dir: string): Promise<Folder> {
    const root = await realpath(dir).catch(ignoring("ENOENT"));
    if (root === undefined) {
      throw new Problem("not_found", `The working folder ${dir} is gone. Put it back, or start a new run.`);
    }

    return new Folder(dir, root, await findAliases(root));
  }

  private constructor(dir: string, root: string, aliases: Alias[]) {
    this.root = root;
    this.#dir = dir;
    this.#aliases = aliases;
  }

  async locate(given: string): Promise<Place> {
    const asGiven = resolve(this.root, given);
    const absolute = await realPath(asGiven);

    const path = within(this.root, absolute);
    if (path === undefined) {
      throw new Problem("refused", `"${given}" leads outside the working folder. Use a path inside it.`);
    }

    const givenName = within(this.root, asGiven) ?? within(this.#dir, asGiven) ?? path;
    const names = [givenName, ...this.#namesOf(path)];
    return { absolute, path, names, private: names.some(isPrivate), protected: names.some(isProtected) };
  }

  async locateReadable(given: string): Promise<Place> {
    const place = await this.locate(given);
    if (place.private) {
      throw new Problem(
        "refused",
        `"${given}" is protected: tools never read .env files or .troupe/. Ask the user for what you need.`,
      );
    }

    return place;
  }

  /** For a relative path that is already free of links. */
  hides(path: string): boolean {
    return this.#namesOf(path).some(isPrivate);
  }

  #namesOf(path: string): string[] {
    const linked = this.#aliases.filter(({ target }) => within(target, join(this.root, path)) !== undefined);
    return [path, ...linked.map(({ name }) => name)];
  }
}

async function findAliases(root: string): Promise<Alias[]> {
  const entries = await readdir(root, { withFileTypes: true });
  const links = entries.filter((entry) => entry.isSymbolicLink() && isProtected(entry.name));

  // A link that cannot be followed leads to nothing that needs protecting.
  const aliases = await Promise.allSettled(
    links.map(async ({ name }) => ({ name, target: await realPath(join(root, name)) })),
  );
  return aliases.flatMap((alias) => (alias.status === "fulfilled" ? [alias.value] : []));
}

/** The path relative to the parent, or undefined if it lies outside. */
export function within(parent: string, path: string): string | undefined {
  const inner = relative(parent, path);
  return inner === ".." || inner.startsWith(`..${sep}`) || isAbsolute(inner) ? undefined : inner;
}
