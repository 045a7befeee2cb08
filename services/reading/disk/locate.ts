import { relative, resolve } from "node:path";
import { Problem } from "../../../commands/problem.ts";
import type { FileRequest } from "../../../commands/reading.ts";
import { type Folder, Path, within } from "../../tools/builtin/folder/folder.ts";
import { folded } from "../../tools/builtin/folder/protected.ts";
import { realPath } from "../../tools/builtin/folder/real-path.ts";

/** Where a path leads, free of links, if that may be read. It need not exist. */
export async function locate(project: Folder, { path, mayLeave }: FileRequest): Promise<string> {
  if (!Path.safeParse(path).success) throw new Problem("invalid", `${JSON.stringify(path)} is not a path.`);

  const asGiven = resolve(project.root, path);
  const absolute = await realPath(asGiven);

  if (!mayLeave && within(project.root, absolute) === undefined) {
    const remedy = "Use a path inside it, or add this one at the machine itself.";
    throw new Problem("refused", `"${path}" leads outside the project's folder. ${remedy}`);
  }
  if (isSecret(project, absolute) || (asGiven !== absolute && isSecret(project, asGiven))) {
    const remedy = "Copy what should be searched to another file.";
    throw new Problem("refused", `"${path}" is private: .env files, .troupe/ and .git/ are never read. ${remedy}`);
  }

  return absolute;
}

/** The folders above the project's own are not held against a path. */
export function isSecret(project: Folder, absolute: string): boolean {
  const path = relative(project.root, absolute);
  return project.hides(path) || folded(path).split("/").includes(".git");
}

/** The one name of a file, given its path free of links. */
export function sourceOf(project: Folder, absolute: string): string {
  return within(project.root, absolute) ?? absolute;
}
