import type { AgentDefinition } from "../../events/definitions.ts";
import { isObject } from "../../events/json.ts";
import type { History } from "./history.ts";

/** Every agent that a run was started with, wherever its kind keeps them. */
export function agentsIn({ commits }: History): AgentDefinition[] {
  return agentsUnder(commits[0]?.events[0]?.data.definition);
}

function agentsUnder(value: unknown): AgentDefinition[] {
  if (typeof value !== "object" || value === null) return [];

  const isAgent = isObject(value) && typeof value.instructions === "string" && Array.isArray(value.models);
  return [...(isAgent ? [value as AgentDefinition] : []), ...Object.values(value).flatMap(agentsUnder)];
}
