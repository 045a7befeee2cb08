import { assign, createMachine, type SnapshotFrom } from "xstate";
import type { agentEvents } from "../../events/agent.ts";
import type { EventOf } from "../../events/schemas.ts";
import { ENDED, passEnding } from "../runs/lifecycle.ts";
import {
  type AgentContext,
  backOff,
  beginTurn,
  closeCall,
  followCall,
  hear,
  keepReply,
  openCall,
  start,
  UNSTARTED,
} from "./context.ts";

export type AgentState = SnapshotFrom<typeof machine>;

export const machine = createMachine({
  id: "agent",
  types: {} as { context: AgentContext; events: EventOf<typeof agentEvents> },
  context: UNSTARTED,

  initial: "idle",
  states: {
    idle: { on: { "agent.started": { target: "listening", actions: assign(start) } } },

    listening: { on: { "agent.message.received": { target: "ready", actions: assign(hear) } } },

    /** The model has something to answer. A limit may still end the run here. */
    ready: { on: { "agent.turn.started": { target: "thinking", actions: assign(beginTurn) } } },

    thinking: {
      on: {
        "agent.replied": { target: "reading", actions: assign(keepReply) },
        "agent.retry.scheduled": { target: "backingOff", actions: assign(backOff) },
      },
    },

    backingOff: { on: { "agent.retry.started": "thinking" } },

    /** The reply calls tools, answers the message, or has to be sent back. */
    reading: {
      on: {
        "agent.tool.requested": { target: "acting", actions: assign(openCall) },
        "agent.tool.failed": { target: "acting", actions: assign(closeCall) },
        "agent.message.processed": "listening",
        "agent.message.received": { target: "ready", actions: assign(hear) },
      },
    },

    acting: {
      on: { "agent.tool.requested": { actions: assign(openCall) } },
      always: { guard: ({ context }) => context.results.size === context.requested.size, target: "ready" },
    },

    /** Its open calls have been told to stop, and it waits for them. */
    cancelling: {},

    completed: ENDED,
    failed: ENDED,
    cancelled: ENDED,
  },

  on: {
    "agent.tool.completed": { actions: assign(closeCall) },
    "agent.tool.failed": { actions: assign(closeCall) },
    "approval.*": { actions: assign(followCall) },
    "outcome.*": { actions: assign(followCall) },
    "cancel.requested": ".cancelling",
    "agent.completed": ".completed",
    "agent.failed": ".failed",
    "agent.cancelled": ".cancelled",
  },

  output: passEnding,
});
