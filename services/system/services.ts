import { realpathSync, statSync } from "node:fs";
import * as xstate from "xstate";
import * as zod from "zod";
import { agent } from "../../actors/agent/actor.ts";
import { debate } from "../../actors/debate/actor.ts";
import type { Actor } from "../../actors/define.ts";
import { orchestrator } from "../../actors/orchestrator/actor.ts";
import { provider } from "../../actors/provider/actor.ts";
import { workflow } from "../../actors/workflow/actor.ts";
import { Problem } from "../../commands/problem.ts";
import { parsed } from "../../commands/validation.ts";
import { priceOf } from "../../infra/models/prices.ts";
import { Dispatcher } from "../dispatch/dispatcher.ts";
import { Starts } from "../dispatch/starts.ts";
import { Decoder } from "../kernel/codec.ts";
import type { Trouble } from "../kernel/host.ts";
import { Kernel } from "../kernel/kernel.ts";
import { createLogger, type Logger } from "../logging/logger.ts";
import { Models } from "../models/models.ts";
import { type Definition, isDefinition } from "../project/plugins.ts";
import { Project } from "../project/project.ts";
import { type Environment, loadSettings, type Settings } from "../project/settings.ts";
import { CORE, wakeIndexOf } from "../projections/core.ts";
import { Projector } from "../projections/projector.ts";
import { Follower } from "../runs/follower.ts";
import { Lookout } from "../runs/lookout.ts";
import { Requests } from "../runs/requests.ts";
import { Runs } from "../runs/runs.ts";
import { scrubber } from "../text/secrets.ts";
import { builtinTools } from "../tools/builtin/index.ts";
import { serveTool } from "../tools/serve.ts";
import { type AdapterOptions, type Adapters, openAdapters } from "./adapters.ts";
import * as authoring from "./authoring.ts";
import { secretsIn, withoutDotenv } from "./secrets.ts";

export interface TroupeOptions {
  /** The user's folder. The default is the current one. */
  dir?: string;
  /** `PROVIDER/MODEL`, in place of the settings'. */
  model?: string | string[];
  /** Tools, agents and actors made in code. They join those in the folder. */
  plugins?: Definition[];
  /**
   * Which runs this process does the work of: its `own`, which it starts, resumes or answers; `all` that no
   * live process is driving, as a server would; or `none`, so that it only reads and sends commands.
   */
  drives?: "own" | "all" | "none";
  /** In place of `process.env`. */
  env?: Environment;
  /** The name that commands from this process are recorded under. */
  sender?: string;
}

/** What the command line and the tests need beyond the public options. */
export interface InnerOptions extends TroupeOptions, AdapterOptions {
  /** For reading the log, which should run none of the folder's code. */
  skipsDefinitions?: boolean;
}

/** The service registry: every part of one system, made here and nowhere else. */
export interface Services extends Adapters {
  project: Project;
  actors: ReadonlyMap<string, Actor>;
  logger: Logger;
  decoder: Decoder;
  projector: Projector;
  kernel: Kernel;
  lookout: Lookout;
  runs: Runs;
  follower: Follower;
}

const LogLevel = zod.z.enum(["debug", "info", "warn", "error", "silent"]).default("silent");

export async function createServices(options: InnerOptions): Promise<Services> {
  const dir = folderAt(options.dir ?? ".");
  const env = options.env ?? process.env;
  const settings = loadSettings(dir, options.model ? { ...env, TROUPE_MODEL: String(options.model) } : env);
  const scrub = scrubber(secretsIn(settings));
  const logger = await createLogger({ level: parsed(LogLevel, settings.env.TROUPE_LOG, "TROUPE_LOG"), scrub });

  const adapters = openAdapters(dir, settings, options);

  try {
    const project = await loadProject(dir, settings, env, options);
    return await wire(adapters, project, { logger, scrub, drives: options.drives ?? "own" });
  } catch (error) {
    await closeAdapters(adapters);
    throw error;
  }
}

/** Resolves once every unsafe call that was running has ended and is on disk. */
export async function closeServices(services: Services): Promise<void> {
  await services.kernel.close();
  services.lookout.close();
  await services.projector.close();
  await closeAdapters(services);
}

function folderAt(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(path);
  throw new Problem("invalid", `${path} is not a folder.`);
}

async function closeAdapters({ presence, views, log }: Adapters): Promise<void> {
  presence.close();
  await views.close();
  await log.close();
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

interface Extras {
  logger: Logger;
  scrub(text: string): string;
  drives: NonNullable<TroupeOptions["drives"]>;
}

async function wire(adapters: Adapters, project: Project, { logger, scrub, drives }: Extras): Promise<Services> {
  const actors = new Map(project.actors.all.map((actor) => [actor.kind, actor]));
  const decoder = new Decoder(adapters.log, (kind) => actors.get(kind)?.events);
  const base = { ...adapters, project, actors, decoder, logger };

  const projector = new Projector(base, CORE);
  await projector.start();

  const models = new Models({ ...base, settings: project.settings, priceOf });
  const lookout = new Lookout(adapters.log, adapters.clock);
  const onTrouble = (trouble: Trouble): void => {
    const error = "error" in trouble ? trouble.error : unserved(trouble.unserved, project, models);
    logger.warn({ stream: trouble.stream, error }, "a run cannot go on");
    if (error instanceof Problem) lookout.fail(trouble.stream, error);
  };

  const kernel = new Kernel({ ...base, scrub, drives, onTrouble, wakeIndex: wakeIndexOf(projector) });
  const requests = new Requests(projector);
  const runs = new Runs({ ...base, projector, requests, kernel });
  const follower = new Follower({ ...base, kernel, runs, lookout });

  for (const tool of project.runnable) {
    serveTool(tool, { ...base, dir: project.dir, isAlwaysApproved: requests.isAlwaysApproved.bind(requests) });
  }
  new Dispatcher({ ...base, scrub, kernel, runs, requests, starts: new Starts(project, models) }).serve();

  return { ...base, projector, kernel, lookout, runs, follower };
}

/** Why nothing here serves a subject such as `tool:refund`. */
function unserved(subject: string, { tools }: Project, models: Models): Problem {
  const [family, ...rest] = subject.split(":");
  const name = rest.join(":");

  if (family === "provider") return models.whyNotServed(name);
  return family === "tool" ? tools.missing(name) : new Problem("invalid", `Nothing serves "${subject}".`);
}
