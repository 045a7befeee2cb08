// What each member is asked. They work side by side, so none sees what another makes of the same round.
import { z } from "zod";
import type { Matter, Motion } from "../../events/debate.ts";
import type { AgentDefinition, Member } from "../../events/definitions.ts";
import { asPlanner } from "../plans/plan.ts";
import { asReviewer } from "../plans/verdict.ts";
import { assignment, type Launch, paragraphs, quote } from "../runs/briefs.ts";
import { answerSchema } from "../schemas/validator.ts";
import type { Act, Debate } from "./machine.ts";

const ASKS: Record<Exclude<Matter["type"], "election">, Partial<Record<Act, string>>> = {
  plan: {
    propose: "Propose the plan that should run. Keep what is sound in this one, and mend what the reviews found.",
    review: "Review this plan.",
    vote: "The debate is over, and the plan will not change again. Vote on whether it should run.",
  },
  answer: {
    propose: "Propose an answer. If there is one already, keep what is sound in it, and mend what the reviews found.",
    review: "Review this proposed answer.",
    vote: "The debate is over, and the proposal will not change again. Vote on whether to adopt it.",
  },
};

export function brief(debate: Debate, motion: Motion, member: Member): Launch {
  const { matter, policy } = motion;
  if (matter.type === "election") return ballotPaper(debate, motion, member.agent, matter.options);

  const { act, proposal, reviews, record } = debate;
  const vetoers = motion.definition.members.filter(({ hasVeto }) => hasVeto).map(({ name }) => name);
  const findings = record.filter((said) => vetoers.includes(said.member)).map(({ opinion }) => opinion.reason);

  const task = paragraphs(
    ASKS[matter.type][act],
    quote(matter.type === "plan" ? "goal" : "question", motion.goal),
    motion.background,
    proposal !== null && quote(matter.type === "plan" ? "plan" : "proposal", proposal),
    proposal !== null && act !== "review" && quote("reviews", reviews),
    (act === "propose" || (act === "review" && member.hasVeto)) &&
      findings.length > 0 &&
      quote("earlier_security_findings", findings),
  );

  if (act !== "propose") return assignment(asReviewer(member.agent), task, policy);
  return assignment(matter.type === "plan" ? asPlanner(member.agent, matter.rules) : member.agent, task, policy);
}

function ballotPaper(
  { round, lastBallots }: Debate,
  motion: Motion,
  agent: AgentDefinition,
  options: string[],
): Launch {
  const output = answerSchema(z.object({ reason: z.string(), choice: z.enum(options) }));

  const task = paragraphs(
    round === 1 ? "Vote for one of the options." : "No option has won yet. Weigh the others' reasons, and vote again.",
    quote("question", motion.goal),
    quote("options", options),
    round > 1 && quote("last_ballots", lastBallots),
  );
  return assignment({ ...agent, output, check: { type: "verdict" } }, task, motion.policy);
}
