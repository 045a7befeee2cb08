import { assign, createMachine, type SnapshotFrom } from "xstate";
import { type CallEvent, isCallEvent } from "../../events/call.ts";
import type { EventOf } from "../../events/schemas.ts";
import type { workflowEvents } from "../../events/workflow.ts";
import { delayedCalls } from "../calls/delay.ts";
import { foldCall } from "../calls/state.ts";
import { delayedChildren, foldChild } from "../runs/children.ts";
import { ENDED, passEnding } from "../runs/lifecycle.ts";
import { UNSTARTED, type Workflow } from "./context.ts";
import * as jobs from "./jobs.ts";

export type WorkflowState = SnapshotFrom<typeof machine>;

export const machine = createMachine({
  id: "workflow",
  types: {} as { context: Workflow; events: EventOf<typeof workflowEvents> },
  context: UNSTARTED,

  initial: "idle",
  states: {
    idle: { on: { "workflow.started": { target: "running", actions: assign(jobs.open) } } },

    running: {
      on: {
        "workflow.step.skipped": { actions: assign(jobs.skip) },
        "workflow.step.expanded": { actions: assign(jobs.expand) },
        "workflow.step.joined": { actions: assign(jobs.join) },
        "workflow.step.started": { actions: assign(jobs.start) },
        "workflow.try.failed": { actions: assign(jobs.failTry) },
        "workflow.step.paused": { actions: assign(jobs.pause) },
        "diagnosis.requested": { actions: assign(jobs.refer) },
        "workflow.step.bypassed": { actions: assign(jobs.bypass) },
        "workflow.step.failed": {
          guard: ({ context }) => context.definition.onFailure !== "continue",
          target: "failing",
          actions: assign(jobs.fail),
        },
      },
    },

    /** No step starts, and those that are running finish. */
    failing: { on: { "workflow.replan.started": { target: "replanning", actions: assign(jobs.replan) } } },

    /** An orchestrator has taken over what is left, and its answer will be the result. */
    replanning: {},

    /** No step starts, and those that are running are told to stop. */
    cancelling: {},

    completed: ENDED,
    failed: ENDED,
    cancelled: ENDED,
  },

  on: {
    "workflow.step.completed": { actions: assign(jobs.complete) },
    "workflow.step.failed": { actions: assign(jobs.fail) },
    "workflow.step.woke": {
      actions: assign({ pauses: ({ context, event }) => context.pauses.set(event.data.step, undefined) }),
    },
    "message.queued": { actions: assign({ messages: ({ context, event }) => [...context.messages, event.data.text] }) },
    "child.*": { actions: assign({ children: ({ context, event }) => foldChild(context.children, event) }) },
    "fork.delayed": {
      actions: assign(({ context, event: { data } }) => ({
        calls: delayedCalls(context.calls, data.milliseconds),
        children: delayedChildren(context.children, data.milliseconds),
      })),
    },
    "cancel.requested": ".cancelling",
    "workflow.completed": ".completed",
    "workflow.failed": ".failed",
    "workflow.cancelled": ".cancelled",
    "*": {
      guard: ({ event }) => isCallEvent(event),
      actions: assign({ calls: ({ context, event }) => foldCall(context.calls, event as CallEvent) }),
    },
  },

  output: passEnding,
});
