import { assign, createMachine, type SnapshotFrom } from "xstate";
import type { Capabilities } from "../../events/model.ts";
import type { providerEvents } from "../../events/provider.ts";
import type { EventOf } from "../../events/schemas.ts";

export type ProviderState = SnapshotFrom<typeof machine>;

/** A provider's stream holds its health. Replies are made outside its mailbox, and recorded by whoever asked. */
export const machine = createMachine({
  id: "provider",
  types: {} as { context: { capabilities?: Capabilities }; events: EventOf<typeof providerEvents> },
  context: {},

  initial: "ready",
  states: {
    ready: { on: { "provider.disabled": "disabled" } },
    /** Its key was turned down. A new run, or a new process, tries again: the key may have been changed. */
    disabled: { on: { "provider.enabled": "ready" } },
  },

  on: { "provider.declared": { actions: assign({ capabilities: ({ event }) => event.data.capabilities }) } },
});
