import { assign, createMachine, or, type SnapshotFrom, stateIn } from "xstate";
import type { agentEvents } from "../../events/agent.ts";
import { isCallEvent } from "../../events/call.ts";
import type { EventOf } from "../../events/schemas.ts";
import { ENDED, passEnding } from "../runs/lifecycle.ts";
import { type AgentContext, UNSTARTED } from "./context.ts";
import * as calls from "./memory/calls.ts";
import * as messages from "./memory/messages.ts";
import * as rounds from "./memory/rounds.ts";
import * as turns from "./memory/turns.ts";

export type AgentState = SnapshotFrom<typeof machine>;

const ASKING = ["thinking", "compacting", "backingOff"];

export const machine = createMachine({
  id: "agent",
  types: {} as { context: AgentContext; events: EventOf<typeof agentEvents> },
  context: UNSTARTED,

  initial: "idle",
  states: {
    idle: { on: { "agent.started": { target: "listening", actions: assign(messages.start) } } },

    listening: { on: { "agent.message.received": { target: "ready", actions: assign(messages.wake) } } },

    /** The model has something to answer. This is where one is chosen, and where a limit may end the run. */
    ready: {
      on: {
        "agent.message.received": { actions: assign(messages.hear) },
        "agent.recall.started": "recalling",
        "agent.loop.started": "preparing",
        "agent.turn.started": { target: "thinking", actions: assign(turns.beginTurn) },
        "agent.retry.started": { target: "thinking", actions: assign(turns.tryAgain) },
        "agent.compaction.started": { target: "compacting", actions: assign(turns.tryAgain) },
        "agent.retry.scheduled": { target: "backingOff", actions: assign(turns.backOff) },
      },
    },

    thinking: {
      on: {
        "agent.replied": [
          { guard: ({ event }) => turns.isCutByBudget(event.data), target: "ready", actions: assign(turns.insist) },
          { target: "reading", actions: assign(turns.keepReply) },
        ],
        "agent.input.truncated": { actions: assign(turns.noteTruncation) },
        "cancel.requested": { target: "cancelling", actions: assign(messages.stop("thinking")) },
      },
    },

    /** A model is writing notes, which will replace the older part of the conversation. */
    compacting: {
      on: {
        "agent.compacted": { target: "ready", actions: assign(turns.compact) },
        "cancel.requested": { target: "cancelling", actions: assign(messages.stop("compacting")) },
      },
    },

    /** No model on its list can be asked yet. */
    backingOff: { on: { "agent.retry.due": "ready" } },

    /** It waits for a person to raise a cap. The news of that may come before the refusal does. */
    unfunded: { always: { guard: ({ context }) => context.isFunded, target: "ready", actions: assign(turns.goOn) } },

    /** The reply makes calls, answers the message, or has to be sent back. */
    reading: {
      on: {
        "agent.tool.requested": { target: "acting", actions: assign(calls.openCall) },
        "agent.delegated": { target: "acting", actions: assign(calls.delegate) },
        "agent.tool.completed": { target: "acting", actions: assign(calls.closeCall) },
        "agent.tool.failed": { target: "acting", actions: assign(calls.closeCall) },
        "agent.round.ended": { target: "checking", actions: assign(rounds.endRound) },
        "agent.message.received": { target: "ready", actions: assign(messages.hear) },
      },
    },

    acting: {
      on: {
        "agent.tool.requested": { actions: assign(calls.openCall) },
        "agent.delegated": { actions: assign(calls.delegate) },
        "diagnosis.requested": { actions: assign(calls.refer) },
      },
      always: { guard: ({ context }) => context.results.size === context.requested.size, target: "ready" },
    },

    /** With `memory`: before its first turn, and after its answer. */
    recalling: { on: { "agent.recalled": { target: "ready", actions: assign(messages.remind) } } },
    storing: {},

    /** With `until`: its protected files are being recorded, and its worktree made. */
    preparing: {
      on: {
        "agent.loop.prepared": { target: "ready", actions: assign(rounds.prepare) },
        "cancel.requested": { target: "cancelling", actions: assign(messages.stop("preparing")) },
      },
    },

    /** With `until`: the model says that it is done, and the command decides. */
    checking: {
      on: {
        "agent.round.checked": { actions: assign(rounds.noteCheck) },
        "agent.round.started": { target: "ready", actions: assign(rounds.beginRound) },
        "cancel.requested": { target: "cancelling", actions: assign(messages.stop("checking")) },
      },
    },

    /** With `until`: it has given up, and its protected files are being put back. */
    restoring: {},

    /** In a conversation, its answer is on the way to its parent. */
    answering: { on: { "agent.answer.sent": "listening" } },

    /** All that it had under way has been told to stop, and it waits until that has gone. */
    cancelling: { on: { "agent.call.stopped": { actions: assign({ interrupted: undefined }) } } },

    completed: ENDED,
    failed: ENDED,
    cancelled: ENDED,
  },

  on: {
    "agent.message.processed": [
      { guard: ({ context }) => context.stays === true, target: ".answering" },
      { target: ".listening" },
    ],
    "agent.store.started": { target: ".storing", actions: assign({ answer: ({ event }) => event.data.output }) },
    "agent.recast": [
      { guard: or(ASKING.map((state) => stateIn(state))), target: ".ready", actions: assign(turns.recast) },
      { actions: assign(turns.recast) },
    ],
    "fork.delayed": { actions: assign(turns.delay) },
    "message.queued": { actions: assign(messages.queue) },
    "agent.model.failed": { target: ".ready", actions: assign(turns.noteSetback) },
    "agent.budget.reached": { target: ".unfunded", actions: assign(turns.pause) },
    "agent.funded": { actions: assign(turns.fund) },
    "agent.tool.completed": { actions: assign(calls.closeCall) },
    "agent.tool.failed": { actions: assign(calls.closeCall) },
    "agent.loop.abandoned": { target: ".restoring", actions: assign(rounds.abandon) },
    "cancel.requested": { target: ".cancelling", actions: assign(messages.stop(undefined)) },
    "agent.completed": ".completed",
    "agent.failed": ".failed",
    "agent.cancelled": ".cancelled",
    "*": { guard: ({ event }) => isCallEvent(event), actions: assign(calls.followCall) },
  },

  output: passEnding,
});
