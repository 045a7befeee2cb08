import { PLUGIN_TOOLS } from "../../commands/generator.ts";
import type { Outcome } from "../../commands/letter.ts";
import { CANCEL } from "../../commands/run.ts";
import type { OrchestratorEvent } from "../../events/orchestrator.ts";
import type { Effects } from "../effects.ts";
import { relay } from "../runs/children.ts";
import { recall, remember } from "../runs/memory.ts";
import { BRIEFS } from "./briefs.ts";
import { onListed, onStageEnded, onStored } from "./decide.ts";
import { notesOf } from "./learning.ts";
import type { Orchestrator, OrchestratorState, Stage } from "./machine.ts";

const RECALLED = { lesson: 5, run: 3, note: 3 };

const KINDS: Record<Stage, string> = {
  plan: "agent",
  generate: "agent",
  review: "agent",
  debate: "debate",
  execute: "workflow",
  answer: "agent",
  learn: "agent",
};

export function effects(state: OrchestratorState): Effects<OrchestratorState, OrchestratorEvent> {
  const { mission, stage, attempt, plan, messages, told } = state.context;
  if (!mission) return [];

  const { caps } = mission.policy;
  if (state.value === "recalling") {
    return [
      recall({ query: mission.goal, kinds: RECALLED, caps }, (data) => [{ type: "orchestrator.recalled", data }]),
    ];
  }
  if (state.value === "storing") return [remember("store", { notes: notesOf(mission, state.context), caps }, onStored)];
  if (state.value === "equipping") {
    const settle = (outcome: Outcome): OrchestratorEvent[] => onListed(mission, outcome);
    return [{ type: "call", key: `equip-${attempt}`, to: PLUGIN_TOOLS, input: () => null, repeat: "safe", settle }];
  }
  if (!stage) return [];

  const policy = {
    ...mission.policy,
    deeds: undefined,
    isUnderway: plan !== undefined,
    messages: messages.slice(0, told),
  };
  const child = {
    key: keyOf(stage, state.context),
    kind: KINDS[stage],
    told,
  };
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
    ...(isStopping || stage === "debate" || stage === "learn" ? [] : relay(child.key, child, messages)),
  ];
}

function keyOf(stage: Stage, { attempt, withheld }: Orchestrator): string {
  if (stage === "answer") return withheld === 0 ? stage : `${stage}-${withheld + 1}`;
  return stage === "learn" ? stage : `${stage}-${attempt}`;
}
