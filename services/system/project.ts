import { realpathSync, statSync } from "node:fs";
import * as xstate from "xstate";
import * as zod from "zod";
import { agent } from "../../actors/agent/actor.ts";
import { breaker } from "../../actors/breaker/actor.ts";
import { budget } from "../../actors/budget/actor.ts";
import { ASK_USER } from "../../actors/calls/requests.ts";
import { conversation } from "../../actors/conversation/actor.ts";
import { debate } from "../../actors/debate/actor.ts";
import { diagnosis } from "../../actors/diagnosis/actor.ts";
import { document } from "../../actors/document/actor.ts";
import { keyring } from "../../actors/keyring/actor.ts";
import { knowledge } from "../../actors/knowledge/actor.ts";
import { memory } from "../../actors/memory/actor.ts";
import { orchestrator } from "../../actors/orchestrator/actor.ts";
import { provider } from "../../actors/provider/actor.ts";
import { schedule } from "../../actors/schedule/actor.ts";
import { undo } from "../../actors/undo/actor.ts";
import { workflow } from "../../actors/workflow/actor.ts";
import { Problem } from "../../commands/problem.ts";
import { KNOWLEDGE_TOOLS } from "../knowledge/tool-shapes.ts";
import { foreignScheme } from "../project/plugins/extensions.ts";
import { DEFINERS, type Definition, isDefinition } from "../project/plugins/plugins.ts";
import { Project } from "../project/project.ts";
import {
  type Environment,
  loadSettings,
  refreshed,
  SERVER_VARIABLES,
  type Settings,
} from "../project/settings/settings.ts";
import { builtinTools, untilTool } from "../tools/builtin/index.ts";
import { describeTool } from "../tools/describe.ts";
import * as authoring from "./authoring.ts";
import { systemSandbox } from "./sandbox.ts";
import { declaredSecrets, withoutDotenv } from "./secrets.ts";

const ITSELF = "Troupe itself";
const RUNS = [agent, workflow, debate, orchestrator, conversation, diagnosis, undo];

export const PLUGIN_MODULES = { troupe: authoring, zod, xstate };

export interface ProjectOptions {
  /** The user's folder. The default is the current one. */
  dir?: string;
  /** `PROVIDER/MODEL`, in place of the settings'. */
  model?: string | string[];
  /** Tools, agents, workflows and actors made in code. They join those in the folder. */
  plugins?: Definition[];
  /** In place of `process.env`. */
  env?: Environment;
}

interface LoadOptions extends ProjectOptions {
  skipsDefinitions?: boolean;
  isIsolated?: boolean;
  /** For a reload: the files whose code must be read afresh, and the settings of the live process. */
  changed?: string[];
  inForce?: Settings;
}

/** Troupe's own definitions, and then the user's. Reading the log needs none of theirs, so they can be skipped. */
export async function loadProject(options: LoadOptions): Promise<Project> {
  const dir = folderAt(options.dir ?? ".");
  const env = options.env ?? process.env;
  const written = loadSettings(dir, options.model ? { ...env, TROUPE_MODEL: String(options.model) } : env);
  const settings = options.inForce ? refreshed(options.inForce, written) : written;
  const project = new Project(dir, options.isIsolated ? isolated(settings) : settings);

  for (const actor of [...RUNS, provider, budget, breaker, schedule, knowledge, document, memory, keyring]) {
    project.define(actor, ITSELF);
  }

  const needsPlugin = SERVER_VARIABLES.some((name) => foreignScheme(project.settings.env[name]));
  if (options.skipsDefinitions && !needsPlugin) return project;

  const shellEnv = { ...withoutDotenv(env, settings) };
  const stage = settings.env.TROUPE_ENV;
  const workplace = { dir, env: shellEnv, stage, sandbox: systemSandbox, settings: settings.sandbox };
  for (const tool of builtinTools(workplace)) project.define(tool, ITSELF);

  for (const shape of KNOWLEDGE_TOOLS) project.tools.add(shape.name, ITSELF, describeTool(shape, ITSELF));

  // A run answers the first itself, and no model is offered the second.
  project.tools.add(ASK_USER.name, ITSELF, ASK_USER);
  project.runnable.push(untilTool(workplace));

  for (const definition of options.plugins ?? []) {
    if (!isDefinition(definition)) {
      throw new Problem("invalid", `plugins: each must come from ${DEFINERS}.`);
    }
    project.define(definition, "the plugins option");
  }

  await project.load(PLUGIN_MODULES, options.changed);

  // Only now is it known which variables hold the keys of plugins' providers and tools.
  for (const name of declaredSecrets(project)) delete shellEnv[name];
  return project;
}

function isolated(settings: Settings): Settings {
  const env = Object.fromEntries(Object.entries(settings.env).filter(([name]) => !SERVER_VARIABLES.includes(name)));
  return {
    ...settings,
    env,
    webhook: undefined,
    embedding: undefined,
    cache: undefined,
    retention: undefined,
    isIsolated: true,
  };
}

function folderAt(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(path);
  throw new Problem("invalid", `${path} is not a folder.`);
}
