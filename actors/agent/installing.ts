// Whether the Tool Generator installed a plugin is told by the results of its calls, and not by its model.
import { GENERATOR, INSTALL_TOOL, Installation } from "../../commands/generator.ts";
import type { Json } from "../../events/json.ts";
import type { AgentContext, Update } from "./context.ts";

export function isGenerator({ definition }: AgentContext): boolean {
  return definition.name === GENERATOR && definition.tools.some(({ name }) => name === INSTALL_TOOL);
}

export function noteInstallation(agent: AgentContext, tool: string, output: Json): Update {
  const installation = isGenerator(agent) && tool === INSTALL_TOOL && Installation.safeParse(output).data;
  return installation ? { installed: [...(agent.installed ?? []), installation] } : {};
}

/** The words that a run ends with, and after them what was installed. */
export function withInstallations({ installed, refusal }: AgentContext, words: string): string {
  const lines = installed?.map(({ file, tools }) => `Installed ${file}, which adds ${tools.join(", ")}.`) ?? [
    `No plugin was installed${refusal ? ", since it was not approved" : ""}.`,
  ];
  return [words.trim(), ...lines].filter(Boolean).join("\n");
}
