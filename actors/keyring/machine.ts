import { assign, createMachine, type SnapshotFrom } from "xstate";
import type { Grant } from "../../events/access.ts";
import type { keyringEvents } from "../../events/keyring.ts";
import type { EventOf } from "../../events/schemas.ts";

export interface Key {
  name: string;
  hash: string;
  grants: Grant[];
  issuedAt: number;
}

export type KeyringState = SnapshotFrom<typeof machine>;

/** The gateway's tokens that are in force. */
export const machine = createMachine({
  id: "keyring",
  types: {} as { context: { keys: Key[] }; events: EventOf<typeof keyringEvents> },
  context: { keys: [] },

  initial: "open",
  states: { open: {} },

  on: {
    "token.issued": {
      actions: assign({ keys: ({ context, event }) => [...context.keys, { ...event.data, issuedAt: event.at }] }),
    },
    "token.revoked": {
      actions: assign({ keys: ({ context, event }) => context.keys.filter(({ name }) => name !== event.data.name) }),
    },
  },
});
