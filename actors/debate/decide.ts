import type { DebateCommand } from "../../commands/debate.ts";
import { Ballot, type DebateEvent, type Motion, type Resolution } from "../../events/debate.ts";
import type { Json } from "../../events/json.ts";
import { Plan } from "../../events/plan.ts";
import type { Refusal } from "../define.ts";
import { isUnreadable, objects, opinionFrom } from "../plans/verdict.ts";
import { type ChildEnding, cancel, restart } from "../runs/lifecycle.ts";
import type { Debate, DebateState } from "./machine.ts";
import { standingVeto, tallyBallots, tallyVotes } from "./tally.ts";

export function decide(state: DebateState, command: DebateCommand): DebateEvent[] | Refusal {
  if (command.type === "run.cancel") return cancel(state);
  if (state.value !== "idle") return restart(state, state.context.motion, command.data);

  return [{ type: "debate.started", data: command.data }, nextRound(command.data, 0)];
}

/** The debate moves on when everyone who was asked has answered. */
export function proceed({ value, context: debate }: DebateState): DebateEvent[] {
  const { motion, round, reviews, awaited, failure } = debate;

  if (awaited.length > 0) return [];
  if (value === "cancelling") return [{ type: "debate.cancelled", data: {} }];
  if (failure) return [{ type: "debate.failed", data: { error: failure } }];
  if (!motion) return [];

  const hasTime = round < motion.definition.rounds;

  if (value === "reviewing") {
    const isOpposed = Object.values(reviews).some(objects) || standingVeto(debate, motion) !== undefined;
    return [isOpposed && hasTime ? nextRound(motion, round) : { type: "debate.vote.called", data: {} }];
  }
  if (value === "voting") return [resolved(tallyVotes(debate, motion))];

  const resolution = tallyBallots(debate, motion);
  return [!resolution.approved && hasTime ? nextRound(motion, round) : resolved(resolution)];
}

export function onAnswered(member: string, ending: ChildEnding, { value, context }: DebateState): DebateEvent[] {
  const said = value === "cancelling" ? undefined : saying(member, ending, context);
  const error = "error" in ending ? ending.error : { code: "cancelled", message: "The debate was cancelled." };

  return [said ?? { type: "debate.member.failed", data: { member, error } }];
}

/** Undefined if the member failed, which says nothing about the matter. */
function saying(member: string, ending: ChildEnding, { act, motion }: Debate): DebateEvent | undefined {
  if (act === "propose") {
    if (ending.status !== "completed") return undefined;

    const proposal = motion?.matter.type === "plan" ? (Plan.parse(ending.output) as Json) : ending.output;
    return { type: "debate.proposed", data: { proposal } };
  }

  if (act === "elect") {
    if (ending.status !== "completed" && !isUnreadable(ending.error)) return undefined;

    const ballot = "error" in ending ? { choice: null, reason: ending.error.message } : Ballot.parse(ending.output);
    return { type: "debate.ballot.cast", data: { member, ballot } };
  }

  const opinion = opinionFrom(ending);
  return opinion && { type: act === "review" ? "debate.reviewed" : "debate.voted", data: { member, opinion } };
}

function nextRound({ matter }: Motion, last: number): DebateEvent {
  return {
    type: matter.type === "election" ? "debate.ballot.called" : "debate.round.started",
    data: { round: last + 1 },
  };
}

function resolved(output: Resolution): DebateEvent {
  if (output.approved) return { type: "debate.completed", data: { output } };
  return { type: "debate.rejected", data: { output, error: { code: output.by, message: output.reason } } };
}
