// Whether the commands of a folder can be confined.
import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { Problem } from "../../../../commands/problem.ts";
import { within } from "../folder/folder.ts";
import { entryAt } from "../folder/presence.ts";
import { homeIn } from "./environment.ts";
import { loadedNames } from "./guard.ts";
import type { Workplace } from "./workplace.ts";

export type Standing = { is: "on" | "off" } | { is: "missing"; why: string };

/** `root` is the run's folder, free of links. */
export async function standingOf(workplace: Workplace, root: string): Promise<Standing> {
  if (workplace.settings?.mode === "off") return { is: "off" };

  const why = (await workplace.sandbox.obstacle()) ?? (await obstacleIn(root, workplace));
  return why === undefined ? { is: "on" } : { is: "missing", why };
}

/** The same, but it refuses to do without a sandbox that the settings require. */
export async function requireStanding(workplace: Workplace, root: string): Promise<Standing> {
  const standing = await standingOf(workplace, root);
  if (standing.is !== "missing" || workplace.settings?.mode !== "required") return standing;

  throw new Problem(
    "refused",
    `The settings require a sandbox, and there is none: ${standing.why}. Run "troupe doctor" for the way out.`,
  );
}

export async function holdsHome(folder: string, { env }: Workplace): Promise<boolean> {
  const home = homeIn(env);
  return within(folder, await realpath(home).catch(() => home)) !== undefined;
}

async function obstacleIn(root: string, workplace: Workplace): Promise<string | undefined> {
  if (await holdsHome(root, workplace)) return "the working folder holds the whole home folder";

  for (const name of await loadedNames(root, workplace)) {
    const isLink = (await entryAt(join(root, name)))?.isSymbolicLink();
    if (isLink) return `${name} is a symbolic link, which a command could replace`;
  }
  return undefined;
}
