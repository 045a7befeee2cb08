// Roots may overlap. Each document belongs to one: the nearest folder, or the first site to find it.
import type { Root } from "../../events/knowledge.ts";
import type { Knowledge } from "./context.ts";

/** The root that is this path, or else the nearest one above it. */
export function nearestRoot({ roots }: Pick<Knowledge, "roots">, path: string): Root | undefined {
  for (let name: string | undefined = path; name !== undefined; name = folderOf(name)) {
    const root = roots.get(name);
    if (root?.type === "path") return root;
  }
}

/** The root that takes over the documents of one that is removed. */
export function heirOf(knowledge: Pick<Knowledge, "roots">, { type, name }: Root): Root | undefined {
  const folder = type === "path" ? folderOf(name) : undefined;
  return folder === undefined ? undefined : nearestRoot(knowledge, folder);
}

/** A root that is a link lists files under other names, and has them only if no other root does. */
export function owns(knowledge: Knowledge, root: Root, source: string): boolean {
  const nearest = nearestRoot(knowledge, source);
  if (nearest?.name === root.name) return true;

  const holder = knowledge.cards.get(source)?.root;
  const isAbove = root.name === "." || source.startsWith(`${root.name}/`);
  return !(nearest && isAbove) && (holder === undefined || holder === root.name);
}

function folderOf(path: string): string | undefined {
  if (path === "." || path === "/") return undefined;

  const end = path.lastIndexOf("/");
  return end < 0 ? "." : path.slice(0, Math.max(1, end));
}
