import { CANCEL } from "../../commands/run.ts";
import type { DebateEvent } from "../../events/debate.ts";
import type { Effects } from "../effects.ts";
import { childEnding } from "../runs/lifecycle.ts";
import { brief } from "./briefs.ts";
import { onAnswered } from "./decide.ts";
import type { DebateState } from "./machine.ts";

export function effects(state: DebateState): Effects<DebateState, DebateEvent> {
  const { motion, act, round, awaited } = state.context;
  if (!motion) return [];

  return motion.definition.members
    .filter(({ name }) => awaited.includes(name))
    .map((member) => ({
      type: "child",
      key: `${member.name}-${act === "vote" ? act : round}`,
      kind: "agent",
      start: () => brief(state.context, motion, member),
      stop: state.value === "cancelling" ? CANCEL : undefined,
      settle: (outcome, current) => onAnswered(member.name, childEnding(outcome), current),
    }));
}
