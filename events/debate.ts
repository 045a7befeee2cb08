import { z } from "zod";
import { DebateDefinition, PlanRules } from "./definitions.ts";
import { Failure } from "./failure.ts";
import { Decision, Member, Opinion, Plan } from "./plan.ts";
import { Failed, Nothing, Policy, runEvents } from "./run.ts";
import type { Typed } from "./schemas.ts";

export const Motion = z.object({
  goal: z.string(),
  /** What every member is told besides: the tools on offer, and any work that is already done. */
  background: z.string(),
  plan: Plan,
  /** Security's first opinion of the plan. */
  review: Opinion,
  rules: PlanRules,
  definition: DebateDefinition,
  policy: Policy,
});
export type Motion = z.infer<typeof Motion>;

export const debateEvents = {
  "debate.started": Motion,
  "debate.round.started": z.object({ round: z.int() }),
  "debate.proposed": z.object({ plan: Plan }),
  "debate.reviewed": z.object({ member: Member, opinion: Opinion }),
  "debate.vote.called": Nothing,
  "debate.voted": z.object({ member: Member, opinion: Opinion }),
  "debate.member.failed": z.object({ member: Member, error: Failure }),
  "debate.completed": z.object({ output: Decision }),
  "debate.rejected": z.object({ output: Decision, error: Failure }),
  "debate.failed": Failed,
  "debate.cancelled": Nothing,
  ...runEvents,
};

export type DebateEvent = Typed<typeof debateEvents>;
