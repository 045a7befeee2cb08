import { toolsetOf } from "../../commands/tool.ts";
import type { Listing } from "../../commands/toolset.ts";
import type { AgentDefinition, ToolDefinition } from "../../events/definitions.ts";
import type { Fork } from "../../events/fork.ts";
import { isObject } from "../../events/json.ts";
import type { Settings } from "../project/settings/settings.ts";
import { onTerms } from "../toolsets/members.ts";
import type { History } from "./history.ts";

/** Every agent that a run was started with, wherever its kind keeps them. */
export function agentsIn({ commits }: History): AgentDefinition[] {
  return agentsUnder(commits[0]?.events[0]?.data.definition);
}

/** Where a run's definition holds an agent more than once, a debate's has only the tools that read. */
export function agentIn(definition: unknown, name: string): AgentDefinition | undefined {
  const namesakes = agentsUnder(definition).filter((agent) => agent.name === name);
  return namesakes.sort((a, b) => b.tools.length - a.tools.length)[0];
}

export function forkIn({ commits }: History): Fork | undefined {
  return commits[0]?.origin?.fork;
}

/** What the toolsets had when a run was started, as far as its definitions tell, on the terms of today's settings. */
export function recordedListing({ commits }: History, { toolsets }: Settings): Listing {
  const tools = [
    ...new Map(toolsUnder(commits[0]?.events[0]?.data.definition).map((tool) => [tool.name, tool])).values(),
  ];

  return async (toolset) => {
    const { fields = {} } = toolsets.get(toolset) ?? {};
    if ("disabled" in fields && fields.disabled) return [];

    const recorded = tools.filter(({ name }) => toolsetOf(name) === toolset);
    return onTerms(toolset, recorded, fields);
  };
}

function toolsUnder(value: unknown): ToolDefinition[] {
  if (typeof value !== "object" || value === null) return [];

  const isTool = isObject(value) && typeof value.name === "string" && typeof value.mayAsk === "boolean";
  return isTool ? [value as ToolDefinition] : Object.values(value).flatMap(toolsUnder);
}

function agentsUnder(value: unknown): AgentDefinition[] {
  if (typeof value !== "object" || value === null) return [];

  return [...(isAgent(value) ? [value] : []), ...Object.values(value).flatMap(agentsUnder)];
}

/** A copy of any definition, in which each agent has the models of its namesake among `others`. */
export function withModelsOf(others: AgentDefinition[], value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => withModelsOf(others, item));
  if (!isObject(value)) return value;

  const copy = Object.fromEntries(Object.entries(value).map(([field, part]) => [field, withModelsOf(others, part)]));
  const namesake = isAgent(value) && others.find(({ name }) => name === value.name);
  return namesake ? { ...copy, models: namesake.models, facts: namesake.facts } : copy;
}

export function isAgent(value: unknown): value is AgentDefinition {
  return isObject(value) && typeof value.instructions === "string" && Array.isArray(value.models);
}
