import { assign, createMachine, type SnapshotFrom } from "xstate";
import type { breakerEvents } from "../../events/breaker.ts";
import type { EventOf } from "../../events/schemas.ts";

interface Breaker {
  /** In a row. */
  timeouts: number;
  /** When it last heard bad news. */
  strainedAt: number;
  /** When a call is next let through, while it cools or probes. */
  until: number;
  probe?: string;
}

export type BreakerState = SnapshotFrom<typeof machine>;

/** The circuit breaker of one tool or agent. It needs no timer: the first call after a cooldown is the probe. */
export const machine = createMachine({
  id: "breaker",
  types: {} as { context: Breaker; events: EventOf<typeof breakerEvents> },
  context: { timeouts: 0, strainedAt: 0, until: 0 },

  initial: "ready",
  states: {
    ready: {
      on: {
        "breaker.strained": {
          actions: assign(({ context, event }) => ({ timeouts: context.timeouts + 1, strainedAt: event.at })),
        },
      },
    },
    cooling: {},
    probing: {},
  },

  on: {
    "breaker.cooled": {
      target: ".cooling",
      actions: assign(({ event }) => ({ until: event.data.until, strainedAt: event.at, probe: undefined })),
    },
    "breaker.probed": {
      target: ".probing",
      actions: assign(({ event: { data } }) => ({ until: data.until, probe: data.call })),
    },
    "breaker.recovered": { target: ".ready", actions: assign({ timeouts: 0 }) },
  },
});
