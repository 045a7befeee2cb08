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
  "debate.started": Motion,
  "debate.round.started": z.object({ round: z.int() }),
  "debate.proposed": z.object({ proposal: Json }),
  "debate.reviewed": z.object({ member, opinion: Opinion }),
  "debate.vote.called": Nothing,
  "debate.voted": z.object({ member, opinion: Opinion }),
  "debate.ballot.called": z.object({ round: z.int() }),
  "debate.ballot.cast": z.object({ member, ballot: Ballot }),
  "debate.member.failed": z.object({ member, error: Failure }),
  "debate.completed": z.object({ output: Resolution }),
  "debate.rejected": z.object({ output: Resolution, error: Failure }),
  "debate.failed": Failed,
  "debate.cancelled": Cancelled,
  ...runEvents,
};

export type DebateEvent = Typed<typeof debateEvents>;
