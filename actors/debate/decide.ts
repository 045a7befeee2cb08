import type { DebateCommand } from "../../commands/debate.ts";
import type { Outcome } from "../../commands/letter.ts";
import type { DebateEvent } from "../../events/debate.ts";
import { canonical } from "../../events/json.ts";
import { type Decision, type Member, type Opinion, Plan } from "../../events/plan.ts";
import type { Refusal } from "../define.ts";
import { isVeto, objects, opinionFrom } from "../plans/verdict.ts";
import { cancel, childEnding, restart } from "../runs/lifecycle.ts";
import type { Debate, DebateState } from "./machine.ts";

export function decide(state: DebateState, command: DebateCommand): DebateEvent[] | Refusal {
  if (command.type === "run.cancel") return cancel(state);
  if (state.value !== "idle") return restart(state, state.context.motion, command.data);

  return [
    { type: "debate.started", data: command.data },
    { type: "debate.round.started", data: { round: 1 } },
  ];
}

/** The debate moves on when everyone who was asked has answered. */
export function proceed(state: DebateState): DebateEvent[] {
  const { motion, plan, round, reviews, awaited, failure } = state.context;

  if (awaited.length > 0) return [];
  if (state.value === "cancelling") return [{ type: "debate.cancelled", data: {} }];
  if (failure) return [{ type: "debate.failed", data: { error: failure } }];
  if (!motion || !plan) return [];

  if (state.value === "reviewing") {
    const isOpposed = Object.values(reviews).some(objects) || standingVeto(state.context, plan) !== undefined;
    const needsRevision = isOpposed && round < motion.definition.rounds;
    return [
      needsRevision
        ? { type: "debate.round.started", data: { round: round + 1 } }
        : { type: "debate.vote.called", data: {} },
    ];
  }

  const output = tally(state.context, plan);
  if (output.approved) return [{ type: "debate.completed", data: { output } }];
  return [{ type: "debate.rejected", data: { output, error: { code: output.by, message: output.reason } } }];
}

export function onAnswered(member: Member, outcome: Outcome, state: DebateState): DebateEvent[] {
  const { act } = state.context;
  const ending = childEnding(outcome);

  if (state.value !== "cancelling") {
    if (act === "propose" && ending.status === "completed") {
      return [{ type: "debate.proposed", data: { plan: Plan.parse(ending.output) } }];
    }

    const opinion = act !== "propose" && opinionFrom(ending);
    if (opinion) return [{ type: act === "review" ? "debate.reviewed" : "debate.voted", data: { member, opinion } }];
  }

  const error = "error" in ending ? ending.error : { code: "cancelled", message: "The debate was cancelled." };
  return [{ type: "debate.member.failed", data: { member, error } }];
}

/** A veto stands for as long as the steps are the same. Otherwise asking again would be a way round it. */
function standingVeto({ record }: Debate, { steps }: Plan): Opinion | undefined {
  const said = record.filter(({ plan }) => canonical(plan.steps) === canonical(steps));
  return said.map(({ opinion }) => opinion).find((opinion) => isVeto(opinion) && !opinion.unreadable);
}

function tally(debate: Debate, plan: Plan): Decision {
  const { reviews, votes } = debate;

  const veto = [votes.security, reviews.security, standingVeto(debate, plan)].find(
    (opinion) => opinion && isVeto(opinion),
  );
  if (veto) {
    const cause = veto.unreadable
      ? "Security's verdict could not be read, which is a no."
      : "Security vetoed the plan:";
    return { approved: false, by: "veto", reason: `${cause} ${veto.reason}`, plan, votes };
  }

  const against = Object.entries(votes).filter(([, vote]) => !vote.approve);
  const ayes = Object.keys(votes).length - against.length;
  if (ayes > against.length) {
    return { approved: true, by: "vote", reason: `Approved by ${ayes} votes to ${against.length}.`, plan, votes };
  }

  const reasons = against.map(([member, vote]) => `\n${member}: ${vote.reason}`).join("");
  const reason = `The plan was rejected by ${against.length} votes to ${ayes}.${reasons}`;
  return { approved: false, by: "vote", reason, plan, votes };
}
