import { CANCEL } from "../../commands/run.ts";
import type { DebateEvent, Motion } from "../../events/debate.ts";
import type { Member } from "../../events/plan.ts";
import type { Effects } from "../effects.ts";
import { asPlanner } from "../plans/plan.ts";
import { asReviewer } from "../plans/verdict.ts";
import { assignment, paragraphs, quote } from "../runs/briefs.ts";
import { onAnswered } from "./decide.ts";
import type { Act, Debate, DebateState } from "./machine.ts";

const ASKS: Record<Act, string> = {
  propose: "Propose the plan that should run. Keep what is sound in this one, and mend what the reviews found.",
  review: "Review this plan.",
  vote: "The debate is over, and the plan will not change again. Vote on whether it should run.",
};

export function effects(state: DebateState): Effects<DebateState, DebateEvent> {
  const { motion, act, round, awaited } = state.context;
  if (!motion) return [];

  return awaited.map((member) => ({
    type: "child",
    key: act === "vote" ? `${member}-vote` : `${member}-${round}`,
    kind: "agent",
    start: () => brief(state.context, motion, member),
    stop: state.value === "cancelling" ? CANCEL : undefined,
    settle: (outcome, current) => onAnswered(member, outcome, current),
  }));
}

/** Reviewers work side by side, so neither sees what the other makes of the same proposal. */
function brief({ act, plan, reviews, record }: Debate, motion: Motion, member: Member): ReturnType<typeof assignment> {
  const agent = motion.definition.members[member];

  const task = paragraphs(
    ASKS[act],
    quote("goal", motion.goal),
    motion.background,
    quote("plan", plan),
    act !== "review" && quote("reviews", reviews),
    act !== "vote" &&
      member !== "critic" &&
      quote(
        "earlier_security_findings",
        record.map(({ opinion }) => opinion.reason),
      ),
  );
  return assignment(act === "propose" ? asPlanner(agent, motion.rules) : asReviewer(agent), task, motion.policy);
}
