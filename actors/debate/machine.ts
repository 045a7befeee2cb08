import { assign, createMachine, type SnapshotFrom } from "xstate";
import type { debateEvents, Motion } from "../../events/debate.ts";
import type { Failure } from "../../events/failure.ts";
import type { Member, Opinion, Plan } from "../../events/plan.ts";
import type { EventOf } from "../../events/schemas.ts";
import { ENDED, passEnding } from "../runs/lifecycle.ts";

export type Act = "propose" | "review" | "vote";
export type Opinions = Partial<Record<Member, Opinion>>;

export interface Debate {
  motion?: Motion;
  round: number;
  /** The latest proposal, and what has been said of it. */
  plan?: Plan;
  reviews: Opinions;
  votes: Opinions;
  /** All that Security has said, and of which plan. */
  record: { plan: Plan; opinion: Opinion }[];
  /** What the members have been asked to do, and who has yet to answer. */
  act: Act;
  awaited: Member[];
  failure?: Failure;
}

export type DebateState = SnapshotFrom<typeof machine>;

export const machine = createMachine({
  id: "debate",
  types: {} as { context: Debate; events: EventOf<typeof debateEvents> },
  context: { round: 0, reviews: {}, votes: {}, record: [], act: "propose", awaited: [] },

  initial: "idle",
  states: {
    idle: {
      on: {
        "debate.started": {
          actions: assign(({ event: { data } }) => ({
            motion: data,
            plan: data.plan,
            reviews: { security: data.review },
            record: [{ plan: data.plan, opinion: data.review }],
          })),
        },
        "debate.round.started": { target: "proposing", actions: assign({ round: ({ event }) => event.data.round }) },
      },
    },

    proposing: {
      entry: assign({ act: "propose", awaited: ["solution"] }),
      on: {
        "debate.proposed": {
          target: "reviewing",
          actions: assign(({ event }) => ({ plan: event.data.plan, reviews: {} })),
        },
      },
    },

    reviewing: {
      entry: assign({ act: "review", awaited: ["critic", "security"] }),
      on: {
        "debate.reviewed": {
          actions: assign(({ context, event: { data } }) => ({
            reviews: { ...context.reviews, [data.member]: data.opinion },
            record:
              data.member === "security" && context.plan
                ? [...context.record, { plan: context.plan, opinion: data.opinion }]
                : context.record,
            awaited: without(context, data.member),
          })),
        },
        "debate.round.started": { target: "proposing", actions: assign({ round: ({ event }) => event.data.round }) },
        "debate.vote.called": "voting",
      },
    },

    voting: {
      entry: assign({ act: "vote", awaited: ["solution", "critic", "security"] }),
      on: {
        "debate.voted": {
          actions: assign(({ context, event: { data } }) => ({
            votes: { ...context.votes, [data.member]: data.opinion },
            awaited: without(context, data.member),
          })),
        },
        "debate.completed": "completed",
        "debate.rejected": "rejected",
      },
    },

    cancelling: {},

    completed: ENDED,
    rejected: ENDED,
    failed: ENDED,
    cancelled: ENDED,
  },

  on: {
    "debate.member.failed": {
      actions: assign(({ context, event: { data } }) => ({
        failure: context.failure ?? data.error,
        awaited: without(context, data.member),
      })),
    },
    "cancel.requested": ".cancelling",
    "debate.failed": ".failed",
    "debate.cancelled": ".cancelled",
  },

  output: passEnding,
});

function without({ awaited }: Debate, member: Member): Member[] {
  return awaited.filter((other) => other !== member);
}
