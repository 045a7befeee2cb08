// Running the sub-agents that a reply has asked for.
import type { AgentEvent } from "../../events/agent.ts";
import type { Case } from "../../events/diagnosis.ts";
import { asText } from "../../events/json.ts";
import type { Each } from "../effects.ts";
import { assignment, type Launch } from "../runs/briefs.ts";
import { childEffects } from "../runs/children.ts";
import type { ChildEnding } from "../runs/lifecycle.ts";
import { keepsFailing, MOST_DIAGNOSES } from "../runs/setbacks.ts";
import type { AgentContext, Delegate } from "./context.ts";
import type { AgentState } from "./machine.ts";
import { failuresOf } from "./memory/calls.ts";

export function delegateEffects({ context, value }: AgentState): Each<AgentState, AgentEvent> {
  // They have no deadline and take no messages, so none of the events for those can come.
  return childEffects<AgentState, AgentEvent>({
    children: context.delegates,
    stop: value === "cancelling",
    launchOf: (call) => launchOf(context, call),
    onEnded,
  }) as Each<AgentState, AgentEvent>;
}

function launchOf(agent: AgentContext, call: string): Launch {
  const { definition, trouble } = agent.delegates.get(call) as Delegate;
  const task = asText(agent.requested.get(call)?.input.task ?? "");
  const deeds = [...(agent.policy.deeds ?? []), ...agent.unfinishedDeeds];
  const policy = { ...agent.policy, isUnderway: true, deeds };
  if (!trouble || !definition.healer) return assignment(definition, task, policy);

  const data: Case = {
    patient: { type: "agent", definition, task },
    error: trouble.error,
    history: trouble.trail?.history,
    healer: definition.healer,
    mayReplan: true,
    policy,
  };
  return { type: "diagnosis.launch", data };
}

function onEnded(call: string, ending: ChildEnding, { context: agent, value }: AgentState): AgentEvent[] {
  const { definition, trouble } = agent.delegates.get(call) as Delegate;
  const { trail } = ending;
  const tool = definition.name;
  if (ending.status === "completed") {
    return [{ type: "agent.tool.completed", data: { call, tool, output: ending.output, trail } }];
  }

  const { error } = ending;
  const mayDiagnose = value === "acting" && !trouble && definition.healer && agent.diagnoses < MOST_DIAGNOSES;

  return mayDiagnose && keepsFailing(error, failuresOf(agent, tool) + 1)
    ? [{ type: "diagnosis.requested", data: { call, error, trail } }]
    : [{ type: "agent.tool.failed", data: { call, tool, error, trail } }];
}
