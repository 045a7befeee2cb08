import { assign, createMachine, type SnapshotFrom } from "xstate";
import type { knowledgeEvents } from "../../events/knowledge.ts";
import type { EventOf } from "../../events/schemas.ts";
import { EMPTY, type Knowledge } from "./context.ts";
import * as remember from "./memory.ts";

export type KnowledgeState = SnapshotFrom<typeof machine>;

/** A knowledge base. It takes one root at a time, and each document that may have changed is a child. */
export const machine = createMachine({
  id: "knowledge",
  types: {} as { context: Knowledge; events: EventOf<typeof knowledgeEvents> },
  context: EMPTY,

  initial: "idle",
  states: {
    idle: { on: { "knowledge.requested": { target: "choosing", actions: assign(remember.beginPass) } } },

    /** It takes up the next thing that is due, or is done. */
    choosing: {
      on: {
        "knowledge.root.begun": { target: "listing", actions: assign(remember.beginRoot) },
        "knowledge.uploads.begun": { target: "ingesting", actions: assign(remember.beginUploads) },
        "knowledge.embedding.begun": { target: "ingesting", actions: assign(remember.beginBackfill) },
        "knowledge.model.adopted": { actions: assign(({ event }) => event.data) },
        "knowledge.synced": "idle",
      },
    },

    listing: {
      on: {
        "knowledge.root.listed": { target: "ingesting", actions: assign(remember.list) },
        "knowledge.root.failed": { target: "choosing", actions: assign(remember.failRoot) },
      },
      always: { guard: ({ context }) => !context.root, target: "choosing" },
    },

    ingesting: {
      on: {
        "knowledge.document.begun": { actions: assign(remember.beginDocument) },
        "knowledge.document.ended": { actions: assign(remember.endDocument) },
        "knowledge.batch.ended": { target: "choosing", actions: assign(remember.endBatch) },
      },
    },
  },

  on: {
    "knowledge.requested": { actions: assign(remember.request) },
    "knowledge.root.removed": { actions: assign(remember.removeRoot) },
    "document.removed": { actions: assign(remember.removeDocument) },
  },
});
