import { CANCEL } from "../../commands/run.ts";
import type { AgentStep } from "../../events/definitions.ts";
import { asText } from "../../events/json.ts";
import type { WorkflowEvent } from "../../events/workflow.ts";
import { type ChildEffect, type Effects, each } from "../effects.ts";
import { assignment } from "../runs/briefs.ts";
import { toolCallEffects } from "../tool-calls/effects.ts";
import { callerOf, onAgentEnded } from "./decide.ts";
import { agentOf, inputOf } from "./inputs.ts";
import type { WorkflowState } from "./machine.ts";

export function effects(state: WorkflowState): Effects<WorkflowState, WorkflowEvent> {
  const { context } = state;
  const stop = state.value === "cancelling";
  const isUnderway = context.policy.isUnderway || context.progress.outputs.size > 0;

  const child = (step: AgentStep): ChildEffect<WorkflowState, WorkflowEvent> => ({
    type: "child",
    key: step.id,
    kind: "agent",
    start: () => assignment(agentOf(context, step), asText(inputOf(context, step)), { ...context.policy, isUnderway }),
    stop: stop ? CANCEL : undefined,
    settle: (outcome) => onAgentEnded(step.id, outcome),
  });

  return [
    toolCallEffects(state, callerOf, stop),
    each(stop ? "stopping agents" : "agents", context.children, (step) => [child(step)]),
  ];
}
