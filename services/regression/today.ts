// The definitions that a recorded start would be given now. It needs no key, since the models stay as recorded.
import { recast } from "../../actors/agent/recast.ts";
import type {
  AgentDefinition,
  ConversationDefinition,
  OrchestratorDefinition,
  ToolDefinition,
} from "../../events/definitions.ts";
import type { JsonObject } from "../../events/json.ts";
import { Definitions } from "../dispatch/definitions.ts";
import { workflowNamed } from "../dispatch/lone-call.ts";
import { agentsIn, forkIn, recordedListing, withModelsOf } from "../history/agents.ts";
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
    agents
      .filter((agent) => agent.name === name)
      .flatMap((agent) => [recast(agent, forkIn(history)?.recast ?? {}), agent])
      .find(({ prompt }) => prompt?.trackRecord)?.prompt?.trackRecord ?? NO_RECORD;

  const bases = [...new Set(agents.flatMap((agent) => (isGeneral(agent) ? (agent.knowledge ?? []) : [])))];
  const definitions = new Definitions(
    {
      project,
      listing: recordedListing(history, project.settings),
      prompts: new PromptRenderer(project, trackRecordOf),
      bases: { list: async () => bases.map((name) => ({ name, isSettled: true })) },
    },
    {},
  );

  const definition = await define(kind, launch, definitions, project);
  return withModelsOf(
    agents,
    kind === "orchestrator" ? unequipped(definition as OrchestratorDefinition, history) : definition,
  );
}

/** The tools that a goal generated are in the folder now. It gains them again where it did then. */
function unequipped({ worker, ...rest }: OrchestratorDefinition, { commits }: History): OrchestratorDefinition {
  const gained = commits
    .flatMap(({ events }) => events)
    .flatMap(({ type, data }) => (type === "orchestrator.equipped" ? (data.tools as ToolDefinition[]) : []));

  const tools = worker.tools.filter(({ name }) => !gained.some((tool) => tool.name === name));
  return { ...rest, worker: { ...worker, tools } };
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
