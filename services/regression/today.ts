// The definitions that a recorded start would be given now. It needs no key, since the models stay as recorded.
import type { AgentDefinition, ConversationDefinition, OrchestratorDefinition } from "../../events/definitions.ts";
import type { JsonObject } from "../../events/json.ts";
import { Definitions } from "../dispatch/definitions.ts";
import { workflowNamed } from "../dispatch/lone-call.ts";
import { agentsIn, recordedListing, withModelsOf } from "../history/agents.ts";
import type { History } from "../history/history.ts";
import type { Project } from "../project/project.ts";
import { PromptRenderer } from "../prompts/renderer.ts";
import { NO_RECORD } from "../prompts/track-record.ts";

/** It rejects with a `Problem` if the project could no longer start the run. */
export async function definitionToday(
  kind: string,
  launch: JsonObject,
  history: History,
  project: Project,
): Promise<unknown> {
  const agents = agentsIn(history);
  const trackRecordOf = async (name: string): Promise<typeof NO_RECORD> =>
    agents.find((agent) => agent.name === name)?.prompt?.trackRecord ?? NO_RECORD;

  const bases = [...new Set(agents.flatMap((agent) => (isGeneral(agent) ? (agent.knowledge ?? []) : [])))];
  const definitions = new Definitions(
    {
      project,
      listing: recordedListing(history),
      prompts: new PromptRenderer(project, trackRecordOf),
      bases: { list: async () => bases.map((name) => ({ name, isSettled: true })) },
    },
    {},
  );

  return withModelsOf(agents, await define(kind, launch, definitions, project));
}

function define(kind: string, launch: JsonObject, definitions: Definitions, project: Project): unknown {
  switch (kind) {
    case "agent":
      return launch.isInline ? launch.definition : definitions.agentNamed(String(launch.agent));
    case "workflow":
      return definitions.workflow(workflowNamed(String(launch.workflow), launch.input ?? null, project));
    case "orchestrator":
      return definitions.orchestrator((launch.definition as OrchestratorDefinition).alwaysDebate);
    case "conversation":
      return definitions.conversation(ownCoderOf(launch.definition as ConversationDefinition, project));
    default:
      return launch.definition;
  }
}

export function ownCoderOf({ coder: { name } }: ConversationDefinition, { agents }: Project): string | undefined {
  return name !== "coder" || agents.has(name) ? name : undefined;
}

function isGeneral({ name }: AgentDefinition): boolean {
  return name === "worker" || name === "coder";
}
