// What every process has, whether or not it opens the log: the folder, and a bus.
import { realpathSync, statSync } from "node:fs";
import * as xstate from "xstate";
import * as zod from "zod";
import { agent } from "../../actors/agent/actor.ts";
import { debate } from "../../actors/debate/actor.ts";
import { orchestrator } from "../../actors/orchestrator/actor.ts";
import { provider } from "../../actors/provider/actor.ts";
import { workflow } from "../../actors/workflow/actor.ts";
import { Problem } from "../../commands/problem.ts";
import { parsed } from "../../commands/validation.ts";
import { Sender } from "../cluster/sender.ts";
import type { Scrub } from "../kernel/codec.ts";
import { createLogger, type Logger } from "../logging/logger.ts";
import { type Definition, isDefinition } from "../project/plugins.ts";
import { Project } from "../project/project.ts";
import { type Environment, loadSettings, type Settings } from "../project/settings.ts";
import { scrubber } from "../text/secrets.ts";
import { builtinTools } from "../tools/builtin/index.ts";
import { type AdapterOptions, openWorld, type World } from "./adapters.ts";
import * as authoring from "./authoring.ts";
import { secretsIn, withoutDotenv } from "./secrets.ts";
import { EVERYTHING, type Share, shareOf } from "./share.ts";

export interface TroupeOptions {
  /** The user's folder. The default is the current one. */
  dir?: string;
  /** `PROVIDER/MODEL`, in place of the settings'. */
  model?: string | string[];
  /** Tools, agents and actors made in code. They join those in the folder. */
  plugins?: Definition[];
  /**
   * Which runs this process does the work of: its `own`, which it starts, resumes or answers; `all` that no
   * live process is driving, as a server would; or `none`, so that it only reads and sends commands. In a
   * cluster, `own` leaves the work to the hosts.
   */
  drives?: "own" | "all" | "none";
  /** Makes this process a host in its cluster, of these parts alone. They are named as for `troupe host`. */
  actors?: string[];
  /** How many actors may have calls in flight in this process at once. */
  capacity?: number;
  /** In place of `process.env`. */
  env?: Environment;
  /** The name that commands from this process are recorded under. */
  sender?: string;
}

/** What the command line and the tests need beyond the public options. */
export interface InnerOptions extends TroupeOptions, AdapterOptions {
  /** For reading the log, which should run none of the folder's code. */
  skipsDefinitions?: boolean;
  /** Unless TROUPE_LOG says otherwise. */
  logLevel?: "info" | "silent";
  resetsBus?: boolean;
}

export interface Base extends World {
  project: Project;
  logger: Logger;
  scrub: Scrub;
  drives: NonNullable<TroupeOptions["drives"]>;
  share: Share;
  /** Only in a cluster. */
  sender: Sender | undefined;
}

const LogLevel = zod.z.enum(["debug", "info", "warn", "error", "silent"]);

export async function openBase(options: InnerOptions): Promise<Base> {
  const dir = folderAt(options.dir ?? ".");
  const env = options.env ?? process.env;
  const settings = loadSettings(dir, options.model ? { ...env, TROUPE_MODEL: String(options.model) } : env);
  const scrub = scrubber(secretsIn(settings));
  const level = parsed(LogLevel, settings.env.TROUPE_LOG || (options.logLevel ?? "silent"), "TROUPE_LOG");
  const logger = await createLogger({ level, scrub });

  const project = await loadProject(dir, settings, env, options);
  const role = roleOf(options, project);

  const world = await openWorld(dir, settings, { logger, scrub }, options);
  const { cluster } = world;
  return {
    ...world,
    ...role,
    project,
    logger,
    scrub,
    sender: cluster && new Sender({ ...world, cluster, project, scrub }),
  };
}

export async function closeBase({ presence, cluster }: Base): Promise<void> {
  presence.close();
  await cluster?.close();
}

function folderAt(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(path);
  throw new Problem("invalid", `${path} is not a folder.`);
}

function roleOf({ actors, drives = "own" }: InnerOptions, project: Project): Pick<Base, "drives" | "share"> {
  const isInCluster = Boolean(project.settings.env.TROUPE_BUS);

  if (actors && !isInCluster) {
    throw new Problem("invalid", "Hosting a share of the actors needs a bus, to reach the rest. Set TROUPE_BUS.");
  }
  if (actors?.length === 0) throw new Problem("invalid", `Name something to host: ${EVERYTHING.join(", ")}.`);

  if (actors) return { drives: "all", share: shareOf(actors, project) };
  if (isInCluster && drives !== "all") return { drives: "none", share: shareOf([], project) };
  return { drives, share: shareOf(EVERYTHING, project) };
}

async function loadProject(dir: string, settings: Settings, env: Environment, options: InnerOptions): Promise<Project> {
  const project = new Project(dir, settings);

  for (const actor of [agent, workflow, debate, orchestrator, provider]) project.define(actor, "Troupe itself");
  if (options.skipsDefinitions) return project;

  for (const tool of builtinTools({ dir, env: withoutDotenv(env, settings) })) project.define(tool, "Troupe itself");

  for (const definition of options.plugins ?? []) {
    if (!isDefinition(definition)) {
      throw new Problem("invalid", "plugins: each must come from defineTool, defineAgent or defineActor.");
    }
    project.define(definition, "the plugins option");
  }

  await project.load({ troupe: authoring, zod, xstate });
  return project;
}
