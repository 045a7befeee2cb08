// An agent with `memory` recalls by its task before its first turn, and stores its answer before it ends.
import type { AgentEvent } from "../../events/agent.ts";
import { asText } from "../../events/json.ts";
import type { CallEffect } from "../effects.ts";
import { recall, remember } from "../runs/memory.ts";
import type { AgentContext } from "./context.ts";
import { concluded } from "./ending.ts";
import type { AgentState } from "./machine.ts";

const KINDS = { note: 3, lesson: 2, result: 2 };

export function recollection(agent: AgentContext): CallEffect<AgentState, AgentEvent> {
  const request = { query: topicOf(agent), agent: agent.definition.name, kinds: KINDS, caps: agent.policy.caps };
  return recall(request, (data) => [{ type: "agent.recalled", data }]);
}

export function storage(agent: AgentContext): CallEffect<AgentState, AgentEvent> {
  const { definition, policy, turn, answer = null } = agent;
  const note = { kind: "result", text: asText(answer), about: topicOf(agent), agent: definition.name } as const;

  return remember(`turn-${turn}:store`, { notes: [note], caps: policy.caps }, (data, { context }) => [
    { type: "agent.stored", data },
    ...concluded(context, answer),
  ]);
}

function topicOf({ definition, task = "" }: AgentContext): string {
  return definition.memory?.topic ?? task;
}
