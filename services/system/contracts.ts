// Contracts come from definitions alone, so no log is opened and no bus is contacted.
import { realpathSync } from "node:fs";
import * as xstate from "xstate";
import * as zod from "zod";
import { agent } from "../../actors/agent/actor.ts";
import { debate } from "../../actors/debate/actor.ts";
import { orchestrator } from "../../actors/orchestrator/actor.ts";
import { provider } from "../../actors/provider/actor.ts";
import { workflow } from "../../actors/workflow/actor.ts";
import { REFUSALS } from "../../commands/reply.ts";
import type { Subjects } from "../contracts/asyncapi.ts";
import { deltasOf } from "../models/deltas.ts";
import { Project } from "../project/project.ts";
import { loadSettings } from "../project/settings.ts";
import { builtinTools } from "../tools/builtin/index.ts";
import * as authoring from "./authoring.ts";

export async function projectIn(folder: string): Promise<Project> {
  const dir = realpathSync(folder);
  const project = new Project(dir, loadSettings(dir, process.env));

  const builtIn = [agent, workflow, debate, orchestrator, provider, ...builtinTools({ dir, env: {} })];
  for (const definition of builtIn) project.define(definition, "Troupe itself");

  await project.load({ troupe: authoring, zod, xstate });
  return project;
}

export async function busSubjects(): Promise<Subjects> {
  const { COMMANDS, EVENTS, topicSubject } = await import("../../infra/cluster/nats/subjects.ts");

  return {
    command: `${COMMANDS}.{type}`,
    event: `${EVENTS}.{id}.{type}`,
    refusal: topicSubject(REFUSALS),
    delta: topicSubject(deltasOf("ID")).replace("ID", "{id}"),
  };
}
