import { assign, createMachine, type SnapshotFrom } from "xstate";
import type { knowledgeEvents } from "../../events/knowledge.ts";
import type { EventOf } from "../../events/schemas.ts";
import { EMPTY, type Knowledge } from "./context.ts";
import * as update from "./updates.ts";

export type KnowledgeState = SnapshotFrom<typeof machine>;

/** A knowledge base. It takes its roots in batches, and each document that may have changed is a child. */
export const machine = createMachine({
  id: "knowledge",
  types: {} as { context: Knowledge; events: EventOf<typeof knowledgeEvents> },
  context: EMPTY,

  initial: "idle",
  states: {
    idle: { on: { "knowledge.requested": { target: "choosing", actions: assign(update.request) } } },

    /** It takes up the next thing that is due, or is done. */
    choosing: {
      on: {
        "knowledge.listing.started": { target: "listing", actions: assign(update.beginListing) },
        "knowledge.uploads.started": { target: "ingesting", actions: assign(update.beginUploads) },
        "knowledge.embedding.started": { target: "ingesting", actions: assign(update.beginBackfill) },
        "knowledge.model.adopted": { actions: assign(({ event }) => event.data) },
        "knowledge.synced": "idle",
      },
    },

    listing: {
      on: {
        "knowledge.listed": { target: "ingesting", actions: assign(update.list) },
        "knowledge.root.failed": { actions: assign(update.failRoot) },
      },
      always: {
        guard: ({ context: { batch, roots } }) => batch.every(({ root }) => !roots.get(root.name)),
        target: "choosing",
      },
    },

    ingesting: {
      on: {
        "knowledge.document.started": { actions: assign(update.beginDocument) },
        "knowledge.document.withdrawn": { actions: assign(update.withdrawDocument) },
        "knowledge.document.ended": { actions: assign(update.endDocument) },
        "knowledge.batch.ended": { target: "choosing", actions: assign(update.endBatch) },
      },
    },
  },

  on: {
    "knowledge.requested": { actions: assign(update.request) },
    "knowledge.root.removed": { actions: assign(update.removeRoot) },
    "document.removed": { actions: assign(update.removeDocument) },
  },
});
