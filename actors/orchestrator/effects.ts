import { CANCEL } from "../../commands/run.ts";
import type { OrchestratorEvent } from "../../events/orchestrator.ts";
import type { Effects } from "../effects.ts";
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
  const { mission, stage, attempt, plan } = state.context;
  if (!mission || !stage) return [];

  const policy = { ...mission.policy, isUnderway: plan !== undefined };

  return [
    {
      type: "child",
      key: stage === "answer" ? stage : `${stage}-${attempt}`,
      kind: KINDS[stage],
      start: () => BRIEFS[stage]({ ...mission, policy }, state.context),
      stop: state.value === "cancelling" ? CANCEL : undefined,
      settle: (outcome, current) => onStageEnded(mission, outcome, current),
    },
  ];
}
