import { z } from "zod";
import { DebateDefinition, PlanRules } from "./definitions.ts";
import { Failure } from "./failure.ts";
import { Json } from "./json.ts";
import { Opinion, Plan } from "./plan.ts";
import { Cancelled, Failed, Nothing, Policy, runEvents } from "./run.ts";
import type { Typed } from "./schemas.ts";
import { shared } from "./sharing.ts";

/** What is to be agreed on. */
export const Matter = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("plan"),
    plan: Plan,
    reviews: z.record(z.string(), Opinion).describe("What members have already said of it."),
    rules: PlanRules,
  }),
  z.object({ type: z.literal("answer") }),
  z.object({ type: z.literal("election"), options: z.array(z.string()) }),
]);
export type Matter = z.infer<typeof Matter>;

export const Motion = z.object({
  goal: z.string(),
  /** What every member is told besides: the tools on offer, and any work that is already done. */
  background: z.string(),
  matter: Matter,
  definition: shared(DebateDefinition),
  policy: Policy,
});
export type Motion = z.infer<typeof Motion>;

export const Ballot = z.object({ reason: z.string(), choice: z.string().nullable().describe("Null if unreadable.") });
export type Ballot = z.infer<typeof Ballot>;

export const Resolution = z.object({
  approved: z.boolean(),
  by: z.enum(["vote", "veto"]),
  reason: z.string(),
  result: Json.describe("The last proposal, or the option that won."),
  votes: z.record(z.string(), z.union([Opinion, Ballot])),
});
export type Resolution = z.infer<typeof Resolution>;

const member = z.string();

export const debateEvents = {
  "debate.started": Motion.describe("It has begun, on a plan, an answer or an election."),
  "debate.round.started": z.object({ round: z.int() }).describe("A proposal is asked for."),
  "debate.proposed": z.object({ proposal: Json }).describe("This is the proposal of the round."),
  "debate.reviewed": z.object({ member, opinion: Opinion }).describe("A member has given its opinion of the proposal."),
  "debate.vote.called": Nothing.describe("The members are asked to vote on the proposal."),
  "debate.voted": z.object({ member, opinion: Opinion }).describe("A member has voted."),
  "debate.ballot.called": z.object({ round: z.int() }).describe("The members are asked to choose among the options."),
  "debate.ballot.cast": z.object({ member, ballot: Ballot }).describe("A member has chosen."),
  "debate.member.failed": z
    .object({ member, error: Failure })
    .describe("A member could not give what it was asked for."),
  "debate.completed": z.object({ output: Resolution }).describe("It has ended in agreement."),
  "debate.rejected": z.object({ output: Resolution, error: Failure }).describe("It was voted down or vetoed."),
  "debate.failed": Failed,
  "debate.cancelled": Cancelled,
  ...runEvents,
};

export type DebateEvent = Typed<typeof debateEvents>;
