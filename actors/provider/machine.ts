import { assign, createMachine, type SnapshotFrom } from "xstate";
import type { Failure } from "../../events/failure.ts";
import type { Capabilities } from "../../events/model.ts";
import type { providerEvents } from "../../events/provider.ts";
import type { EventOf } from "../../events/schemas.ts";

interface Breaker {
  capabilities?: Capabilities;
  /** In a row. */
  failures: number;
  failedAt: number;
  error?: Failure;
  /** When the cooldown ends. */
  until: number;
  probe?: { call: string; until: number };
}

export type ProviderState = SnapshotFrom<typeof machine>;

/**
 * The circuit breaker of one model of a provider, since limits and outages are seldom the same for all of them.
 * Replies are made outside its mailbox, and recorded by whoever asked.
 */
export const machine = createMachine({
  id: "provider",
  types: {} as { context: Breaker; events: EventOf<typeof providerEvents> },
  context: { failures: 0, failedAt: 0, until: 0 },

  initial: "ready",
  states: {
    ready: {
      on: {
        "provider.failed": {
          actions: assign(({ context, event }) => ({ failures: context.failures + 1, failedAt: event.at })),
        },
      },
    },

    /** It needs no timer: the first call after the cooldown is the probe. */
    cooling: {
      on: { "provider.probed": { target: "probing", actions: assign(({ event }) => ({ probe: event.data })) } },
    },

    /** A probe that takes too long is joined by another. The first to end decides. */
    probing: { on: { "provider.probed": { actions: assign(({ event }) => ({ probe: event.data })) } } },

    /** Its key was turned down. A new run, or a new process, tries again: the key may have been changed. */
    disabled: {},
  },

  on: {
    "provider.declared": { actions: assign(({ event }) => event.data) },
    "provider.cooled": { target: ".cooling", actions: assign(({ event }) => ({ ...event.data, probe: undefined })) },
    "provider.disabled": ".disabled",
    "provider.recovered": { target: ".ready", actions: assign({ failures: 0 }) },
  },
});
