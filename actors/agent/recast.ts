import type { AgentDefinition, ToolDefinition } from "../../events/definitions.ts";
import type { Recast, Revision } from "../../events/fork.ts";
import { isObject, type Json, type JsonObject } from "../../events/json.ts";

/** An agent as a fork would have it. */
export function recast(definition: AgentDefinition, { models, facts, agents }: Recast): AgentDefinition {
  return { ...revised(definition, revisionFor(definition.name, agents)), ...(models && { models, facts }) };
}

export function revisionFor(name: string, agents: Recast["agents"] = {}): Revision | undefined {
  return Object.hasOwn(agents, name) ? agents[name] : undefined;
}

export function revised(definition: AgentDefinition, revision: Revision = {}): AgentDefinition {
  return Object.entries(revision).reduce((agent, [field, value]) => withField(agent, field, value), definition);
}

/** The revision that would give an agent what this one has in those fields. */
export function fieldsOf(definition: AgentDefinition, fields: string[]): Revision {
  return Object.fromEntries(fields.map((field) => [field, fieldOf(definition, field) ?? null]));
}

function fieldOf(definition: AgentDefinition, field: string): Json | undefined {
  const [outer, inner] = partsOf(field);
  const whole = (definition as JsonObject)[outer];

  if (inner === undefined) return whole;
  if (outer === "tools") return definition.tools.find(({ name }) => name === inner) as Json | undefined;
  return isObject(whole) ? whole[inner] : undefined;
}

/** A change to one tool reaches only an agent that has it, so it never widens a grant. */
function withField(definition: AgentDefinition, field: string, value: Json): AgentDefinition {
  const [outer, inner] = partsOf(field);
  const whole = (definition as JsonObject)[outer];

  if (inner === undefined) return { ...definition, [outer]: value ?? undefined };
  if (isObject(whole)) return { ...definition, [outer]: { ...whole, [inner]: value ?? undefined } };
  if (outer !== "tools") return definition;

  const tools = definition.tools.flatMap((tool) => (tool.name === inner ? ((value as ToolDefinition) ?? []) : tool));
  return { ...definition, tools };
}

/** A tool's name may have dots of its own. */
function partsOf(field: string): [outer: string, inner?: string] {
  const dot = field.indexOf(".");
  return dot < 0 ? [field] : [field.slice(0, dot), field.slice(dot + 1)];
}
