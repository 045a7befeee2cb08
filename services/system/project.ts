import { realpathSync, statSync } from "node:fs";
import * as xstate from "xstate";
import * as zod from "zod";
import { agent } from "../../actors/agent/actor.ts";
import { budget } from "../../actors/budget/actor.ts";
import { debate } from "../../actors/debate/actor.ts";
import { orchestrator } from "../../actors/orchestrator/actor.ts";
import { provider } from "../../actors/provider/actor.ts";
import { workflow } from "../../actors/workflow/actor.ts";
import { Problem } from "../../commands/problem.ts";
import { type Definition, isDefinition } from "../project/plugins.ts";
import { Project } from "../project/project.ts";
import { type Environment, loadSettings } from "../project/settings.ts";
import { builtinTools } from "../tools/builtin/index.ts";
import * as authoring from "./authoring.ts";
import { withoutDotenv } from "./secrets.ts";

export interface ProjectOptions {
  /** The user's folder. The default is the current one. */
  dir?: string;
  /** `PROVIDER/MODEL`, in place of the settings'. */
  model?: string | string[];
  /** Tools, agents and actors made in code. They join those in the folder. */
  plugins?: Definition[];
  /** In place of `process.env`. */
  env?: Environment;
}

/** Troupe's own definitions, and then the user's. Reading the log needs none of theirs, so they can be skipped. */
export async function loadProject(options: ProjectOptions & { skipsDefinitions?: boolean }): Promise<Project> {
  const dir = folderAt(options.dir ?? ".");
  const env = options.env ?? process.env;
  const settings = loadSettings(dir, options.model ? { ...env, TROUPE_MODEL: String(options.model) } : env);
  const project = new Project(dir, settings);

  for (const actor of [agent, workflow, debate, orchestrator, provider, budget]) project.define(actor, "Troupe itself");
  if (options.skipsDefinitions) return project;

  const shellEnv = { ...withoutDotenv(env, settings) };
  for (const tool of builtinTools({ dir, env: shellEnv })) project.define(tool, "Troupe itself");

  for (const definition of options.plugins ?? []) {
    if (!isDefinition(definition)) {
      throw new Problem(
        "invalid",
        "plugins: each must come from defineTool, defineAgent, defineActor or defineProvider.",
      );
    }
    project.define(definition, "the plugins option");
  }

  await project.load({ troupe: authoring, zod, xstate });

  // Only now is it known which variables hold the keys of plugins' providers.
  for (const { key = "" } of project.providers.values()) delete shellEnv[key];
  return project;
}

function folderAt(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(path);
  throw new Problem("invalid", `${path} is not a folder.`);
}
