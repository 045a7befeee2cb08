import { assign, createMachine, type SnapshotFrom } from "xstate";
import type { Ballot, debateEvents, Motion } from "../../events/debate.ts";
import type { Failure } from "../../events/failure.ts";
import type { Json } from "../../events/json.ts";
import type { Opinion } from "../../events/plan.ts";
import type { EventOf } from "../../events/schemas.ts";
import { ENDED, passEnding } from "../runs/lifecycle.ts";

export type Act = "propose" | "review" | "vote" | "elect";

export interface Debate {
  motion?: Motion;
  round: number;
  /** The latest proposal, and what has been said of it, by member. */
  proposal: Json;
  reviews: Record<string, Opinion>;
  votes: Record<string, Opinion>;
  /** Every review, and of which proposal. */
  record: { member: string; proposal: Json; opinion: Opinion }[];
  /** In an election: this round's, and those of the round before. */
  ballots: Record<string, Ballot>;
  lastBallots: Record<string, Ballot>;
  /** What the members have been asked to do, and who has yet to answer. */
  act: Act;
  awaited: string[];
  failure?: Failure;
}

export type DebateState = SnapshotFrom<typeof machine>;

export const machine = createMachine({
  id: "debate",
  types: {} as { context: Debate; events: EventOf<typeof debateEvents> },
  context: {
    round: 0,
    proposal: null,
    reviews: {},
    votes: {},
    record: [],
    ballots: {},
    lastBallots: {},
    act: "propose",
    awaited: [],
  },

  initial: "idle",
  states: {
    idle: { on: { "debate.started": { actions: assign(({ event }) => opened(event.data)) } } },

    proposing: {
      entry: assign(({ context }) => ({ act: "propose", awaited: namesIn(context).slice(0, 1) })),
      on: {
        "debate.proposed": {
          target: "reviewing",
          actions: assign(({ event }) => ({ proposal: event.data.proposal, reviews: {} })),
        },
      },
    },

    reviewing: {
      entry: assign(({ context }) => ({ act: "review", awaited: namesIn(context).slice(1) })),
      on: {
        "debate.reviewed": {
          actions: assign(({ context, event: { data } }) => ({
            reviews: { ...context.reviews, [data.member]: data.opinion },
            record: [...context.record, { ...data, proposal: context.proposal }],
            awaited: without(context, data.member),
          })),
        },
        "debate.vote.called": "voting",
      },
    },

    voting: {
      entry: assign(({ context }) => ({ act: "vote", awaited: namesIn(context) })),
      on: {
        "debate.voted": {
          actions: assign(({ context, event: { data } }) => ({
            votes: { ...context.votes, [data.member]: data.opinion },
            awaited: without(context, data.member),
          })),
        },
      },
    },

    /** Each member picks one of the options. Nobody proposes. */
    electing: {
      on: {
        "debate.ballot.cast": {
          actions: assign(({ context, event: { data } }) => ({
            ballots: { ...context.ballots, [data.member]: data.ballot },
            awaited: without(context, data.member),
          })),
        },
      },
    },

    cancelling: {},

    completed: ENDED,
    rejected: ENDED,
    failed: ENDED,
    cancelled: ENDED,
  },

  on: {
    "debate.round.started": { target: ".proposing", actions: assign(({ event }) => event.data) },
    "debate.ballot.called": {
      target: ".electing",
      actions: assign(({ context, event }) => ({
        ...event.data,
        act: "elect",
        awaited: namesIn(context),
        ballots: {},
        lastBallots: context.ballots,
      })),
    },
    "debate.member.failed": {
      actions: assign(({ context, event: { data } }) => ({
        failure: context.failure ?? data.error,
        awaited: without(context, data.member),
      })),
    },
    "cancel.requested": ".cancelling",
    "debate.completed": ".completed",
    "debate.rejected": ".rejected",
    "debate.failed": ".failed",
    "debate.cancelled": ".cancelled",
  },

  output: passEnding,
});

function opened(motion: Motion): Partial<Debate> {
  if (motion.matter.type !== "plan") return { motion };

  const { plan: proposal, reviews } = motion.matter;
  const record = Object.entries(reviews).map(([member, opinion]) => ({ member, proposal, opinion }));
  return { motion, proposal, reviews, record } as Partial<Debate>;
}

function namesIn({ motion }: Debate): string[] {
  return motion?.definition.members.map(({ name }) => name) ?? [];
}

function without({ awaited }: Debate, member: string): string[] {
  return awaited.filter((other) => other !== member);
}
