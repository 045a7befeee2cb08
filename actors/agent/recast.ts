import type { AgentDefinition } from "../../events/definitions.ts";
import type { Recast } from "../../events/fork.ts";

/** An agent as a fork would have it. */
export function recast(definition: AgentDefinition, { models, facts, instructions = {} }: Recast): AgentDefinition {
  const told = Object.hasOwn(instructions, definition.name) && { prompt: undefined, ...instructions[definition.name] };
  return { ...definition, ...(models && { models, facts }), ...told };
}
