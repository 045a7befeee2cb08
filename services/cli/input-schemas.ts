// What the folder's workflows and tools take, for reading the JSON that is meant for them.
import type { z } from "zod";
import { uncheckable, validatorOf } from "../../actors/schemas/validator.ts";
import { toolsetOf } from "../../commands/tool.ts";
import type { JsonObject } from "../../events/json.ts";
import type { Project } from "../project/project.ts";
import { loadProject } from "../system/project.ts";
import type { Troupe } from "../system/troupe.ts";
import { exposeDotenv } from "./process.ts";

export function currentProject(): Promise<Project> {
  exposeDotenv();
  return loadProject({});
}

/** Undefined if it is not known here. In a cluster, only the hosts need have it. */
export function workflowSchema(name: unknown, { workflows }: Project): z.ZodType | undefined {
  return checkerOf(workflows.all.find((workflow) => workflow.name === name)?.input);
}

export function toolSchema(name: unknown, { tools }: Project): z.ZodType | undefined {
  return checkerOf(tools.all.find((tool) => tool.name === name)?.input);
}

/** Also of a toolset's tool, which only its service knows. */
export async function listedToolSchema(name: string, troupe: Troupe): Promise<z.ZodType | undefined> {
  if (toolsetOf(name) === undefined) return toolSchema(name, await currentProject());
  return checkerOf((await troupe.tools()).tools.find((tool) => tool.name === name)?.input);
}

function checkerOf(schema: JsonObject | undefined): z.ZodType | undefined {
  return schema && !uncheckable("input", schema) ? validatorOf(schema) : undefined;
}
