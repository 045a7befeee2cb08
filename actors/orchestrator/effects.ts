import { CANCEL } from "../../commands/run.ts";
import type { OrchestratorEvent } from "../../events/orchestrator.ts";
import type { Effects } from "../effects.ts";
import { relay } from "../runs/children.ts";
import { BRIEFS } from "./briefs.ts";
import { onStageEnded } from "./decide.ts";
import type { OrchestratorState, Stage } from "./machine.ts";

const KINDS: Record<Stage, string> = {
  plan: "agent",
  review: "agent",
  debate: "debate",
  execute: "workflow",
  answer: "agent",
};

export function effects(state: OrchestratorState): Effects<OrchestratorState, OrchestratorEvent> {
  const { mission, stage, attempt, plan, messages, told } = state.context;
  if (!mission || !stage) return [];

  const policy = {
    ...mission.policy,
    deeds: undefined,
    isUnderway: plan !== undefined,
    messages: messages.slice(0, told),
  };
  const child = { key: stage === "answer" ? stage : `${stage}-${attempt}`, kind: KINDS[stage], told };
  const isStopping = state.value === "cancelling";

  return [
    {
      type: "child",
      key: child.key,
      kind: child.kind,
      start: () => BRIEFS[stage]({ ...mission, policy }, state.context),
      stop: isStopping ? CANCEL : undefined,
      settle: (outcome, current) => onStageEnded(mission, outcome, current),
    },
    ...(isStopping || stage === "debate" ? [] : relay(child.key, child, messages)),
  ];
}
