import type { AgentDefinition, ToolDefinition } from "../../events/definitions.ts";
import type { Policy } from "../../events/run.ts";

/**
 * Sets data apart in a task. As JSON with `<` escaped, nothing inside can close the tag and pass itself off
 * as the next section.
 */
export function quote(tag: string, data: unknown): string {
  return `<${tag}>\n${JSON.stringify(data, null, 1).replaceAll("</", "<\\/")}\n</${tag}>`;
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** The command that starts a child. */
export interface Launch {
  type: string;
  data: unknown;
}

export function assignment(definition: AgentDefinition, task: string, given: Policy, stays?: true): Launch {
  const reach = reachOf(definition);
  const policy = { ...given, deeds: given.deeds?.filter(({ tool }) => reach.includes(tool)) };

  return { type: "agent.launch", data: { agent: definition.name, task, definition, policy, stays } };
}

/** The same agent with only some of its tools, and so too every agent that it can reach. */
export function narrowed(agent: AgentDefinition, isKept: (tool: ToolDefinition) => boolean): AgentDefinition {
  const narrow = (one: AgentDefinition): AgentDefinition => {
    const dropped = one.tools.filter((tool) => !isKept(tool)).map(({ name }) => name);
    const optional = one.optional?.filter((name) => !dropped.includes(name));
    return { ...one, tools: one.tools.filter(isKept), optional };
  };

  return { ...narrow(agent), team: agent.team?.map(narrow) };
}

/** The names of the tools that an agent can use, itself or through others. */
export function reachOf({ tools, team = [] }: AgentDefinition): string[] {
  return [...new Set([...tools, ...team.flatMap((member) => member.tools)].map(({ name }) => name))];
}
