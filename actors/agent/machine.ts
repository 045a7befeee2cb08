import { assign, createMachine, type SnapshotFrom } from "xstate";
import type { agentEvents } from "../../events/agent.ts";
import type { EventOf } from "../../events/schemas.ts";
import { ENDED, passEnding } from "../runs/lifecycle.ts";
import * as remember from "./context.ts";

export type AgentState = SnapshotFrom<typeof machine>;

export const machine = createMachine({
  id: "agent",
  types: {} as { context: remember.AgentContext; events: EventOf<typeof agentEvents> },
  context: remember.UNSTARTED,

  initial: "idle",
  states: {
    idle: { on: { "agent.started": { target: "listening", actions: assign(remember.start) } } },

    listening: { on: { "agent.message.received": { target: "ready", actions: assign(remember.hear) } } },

    /** The model has something to answer. This is where one is chosen, and where a limit may end the run. */
    ready: {
      on: {
        "agent.turn.started": { target: "thinking", actions: assign(remember.beginTurn) },
        "agent.retry.started": { target: "thinking", actions: assign(remember.tryAgain) },
        "agent.compaction.started": { target: "compacting", actions: assign(remember.tryAgain) },
        "agent.retry.scheduled": { target: "backingOff", actions: assign(remember.backOff) },
      },
    },

    thinking: {
      on: {
        "agent.replied": [
          {
            guard: ({ event }) => remember.isCutByBudget(event.data),
            target: "ready",
            actions: assign(remember.insist),
          },
          { target: "reading", actions: assign(remember.keepReply) },
        ],
        "agent.input.truncated": { actions: assign(remember.noteTruncation) },
      },
    },

    /** A model is writing notes, which will replace the older part of the conversation. */
    compacting: { on: { "agent.compacted": { target: "ready", actions: assign(remember.compact) } } },

    /** No model on its list can be asked yet. */
    backingOff: { on: { "agent.retry.due": "ready" } },

    /** It waits for a person to raise a cap. The news of that may come before the refusal does. */
    unfunded: { always: { guard: ({ context }) => context.isFunded, target: "ready", actions: assign(remember.goOn) } },

    /** The reply calls tools, answers the message, or has to be sent back. */
    reading: {
      on: {
        "agent.tool.requested": { target: "acting", actions: assign(remember.openCall) },
        "agent.tool.completed": { target: "acting", actions: assign(remember.closeCall) },
        "agent.tool.failed": { target: "acting", actions: assign(remember.closeCall) },
        "agent.message.processed": "listening",
        "agent.message.received": { target: "ready", actions: assign(remember.hear) },
      },
    },

    acting: {
      on: { "agent.tool.requested": { actions: assign(remember.openCall) } },
      always: { guard: ({ context }) => context.results.size === context.requested.size, target: "ready" },
    },

    /** Its open calls have been told to stop, and it waits for them. */
    cancelling: {},

    completed: ENDED,
    failed: ENDED,
    cancelled: ENDED,
  },

  on: {
    "agent.model.failed": { target: ".ready", actions: assign(remember.noteSetback) },
    "agent.budget.reached": { target: ".unfunded", actions: assign(remember.pause) },
    "agent.funded": { actions: assign(remember.fund) },
    "agent.tool.completed": { actions: assign(remember.closeCall) },
    "agent.tool.failed": { actions: assign(remember.closeCall) },
    "approval.*": { actions: assign(remember.followCall) },
    "outcome.*": { actions: assign(remember.followCall) },
    "cancel.requested": ".cancelling",
    "agent.completed": ".completed",
    "agent.failed": ".failed",
    "agent.cancelled": ".cancelled",
  },

  output: passEnding,
});
