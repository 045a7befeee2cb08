// What a command of `shell` or `until` may reach.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Confinement, Sandbox } from "../../../../infra/sandbox/port.ts";
import { within } from "../folder/folder.ts";
import { Git } from "../folder/git.ts";
import { harmlessIn, homeIn, withoutKeys } from "./environment.ts";
import { guardOf } from "./guard.ts";
import { holdsHome } from "./standing.ts";
import { modulesFor, type Repository, repositoryOf } from "./surroundings.ts";
import type { Workplace } from "./workplace.ts";

interface Grants {
  network: boolean;
  /** It may write .git and node_modules. */
  isLifted: boolean;
  /** A loop's globs, which no grant lifts. */
  protect: readonly string[];
}

/** Where and how a command runs. */
export interface Setting {
  dir: string;
  env: NodeJS.ProcessEnv;
  confined?: Confinement & { sandbox: Sandbox };
}

export function unconfined({ env }: Workplace, dir: string): Setting {
  return { dir, env: withoutKeys(env) };
}

/** `root` is the run's folder, free of links. */
export async function confine(workplace: Workplace, root: string, grants: Grants): Promise<Setting> {
  const { dir: project, sandbox, settings = {} } = workplace;
  const read = usablePaths(settings.read, workplace);
  const write = usablePaths(settings.write, workplace);

  const repository = await ownRepository(root, workplace);
  const showsProject = [...read, ...write].some((path) => within(path, project) !== undefined);
  const needed = [...Object.values(repository ?? {}), ...(await modulesFor(root)), ...(showsProject ? [project] : [])];
  const around = [...new Set(needed)].filter((path) => within(root, path) === undefined);

  const store = around.filter((path) => grants.isLifted && path === repository?.store);

  return {
    dir: root,
    env: {
      ...(grants.isLifted && (await identityIn(root, workplace))),
      ...harmlessIn(workplace.env, settings.env ?? []),
    },
    confined: {
      sandbox,
      writable: [root, ...store, ...write],
      readable: [...around, ...read],
      network: grants.network || settings.network,
      guard: await guardOf({ ...grants, root, workplace, around }),
    },
  };
}

/** Those of the settings' paths that exist, outside the project. Within it, a command could put a link in their place. */
export function usablePaths(paths: readonly string[] | undefined, { dir, env }: Workplace): string[] {
  return (paths ?? [])
    .map((path) => resolve(dir, path.startsWith("~") ? join(homeIn(env), path.slice(1)) : path))
    .filter((path) => within(dir, path) === undefined && existsSync(path));
}

/** Some people keep their whole home folder in git. */
async function ownRepository(root: string, workplace: Workplace): Promise<Repository | undefined> {
  const repository = await repositoryOf(root);
  return repository && !(await holdsHome(repository.top, workplace)) ? repository : undefined;
}

/** The user's settings for git are out of sight, and a commit needs these two. */
async function identityIn(root: string, { env }: Workplace): Promise<NodeJS.ProcessEnv> {
  const git = new Git(root, withoutKeys(env));
  const [name, email] = await Promise.all(
    ["user.name", "user.email"].map((key) => git.run("config", key).catch(() => undefined)),
  );

  return { GIT_AUTHOR_NAME: name, GIT_COMMITTER_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_EMAIL: email };
}
