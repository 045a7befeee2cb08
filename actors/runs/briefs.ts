import type { AgentDefinition } from "../../events/definitions.ts";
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

/** The command that starts an agent as a child. */
export function assignment(definition: AgentDefinition, task: string, policy: Policy): { type: string; data: unknown } {
  return { type: "agent.launch", data: { agent: definition.name, task, definition, policy } };
}
