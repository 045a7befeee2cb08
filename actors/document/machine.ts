import { assign, createMachine, type SnapshotFrom } from "xstate";
import type { documentEvents, Fate, Received } from "../../events/document.ts";
import type { Failure } from "../../events/failure.ts";
import type { Passage } from "../../events/passage.ts";
import type { EventOf } from "../../events/schemas.ts";

export interface Document {
  received?: Received;
  hash?: string;
  links?: string[];
  title?: string;
  passages: Passage[];
  /** How many passages have their vectors, and what those cost. */
  embedded: number;
  cost: number;
  /** Failures to embed since the last success, and in all. */
  failures: number;
  tries: number;
  retryAt: number;
  embeddingError?: Failure;
}

export type DocumentState = SnapshotFrom<typeof machine>;

const ENDED = {
  type: "final",
  output: ({ event }: { event: { type: string; data: object } }) => ({
    ...event.data,
    status: event.type.split(".")[1],
  }),
} as const;

/** One version of a document, from the moment that its knowledge base learns of it. */
export const machine = createMachine({
  id: "document",
  types: {} as { context: Document; events: EventOf<typeof documentEvents> },
  context: { passages: [], embedded: 0, cost: 0, failures: 0, tries: 0, retryAt: 0 },

  initial: "idle",
  states: {
    idle: {
      on: { "document.received": { target: "received", actions: assign({ received: ({ event }) => event.data }) } },
    },

    /** Its content is being fetched and parsed, by whichever host can reach it. */
    received: {
      on: {
        "document.extracted": {
          target: "extracted",
          actions: assign(({ event: { data } }) => ({ hash: data.hash, links: data.links })),
        },
        "document.unchanged": "unchanged",
        "document.skipped": "skipped",
        "document.failed": "failed",
        "document.gone": "gone",
      },
    },

    extracted: {
      on: {
        "document.chunked": {
          target: "chunked",
          actions: assign(({ event: { data } }) => ({ title: data.title, passages: data.passages })),
        },
      },
    },

    /** Its words can be found already. With an embedding model, it gets its vectors a batch at a time. */
    chunked: {
      on: {
        "document.embedded": {
          actions: assign(({ context, event: { data } }) => ({
            embedded: context.embedded + data.keys.length,
            cost: context.cost + (data.cost ?? 0),
            failures: 0,
          })),
        },
        "document.embedding.failed": [
          {
            guard: ({ event }) => event.data.until !== undefined,
            target: "backingOff",
            actions: assign(({ context, event }) => ({
              failures: context.failures + 1,
              tries: context.tries + 1,
              retryAt: event.data.until ?? 0,
            })),
          },
          { actions: assign({ embeddingError: ({ event }) => event.data.error }) },
        ],
        "document.indexed": "indexed",
      },
    },

    backingOff: { on: { "document.embedding.resumed": "chunked" } },

    indexed: ENDED,
    unchanged: ENDED,
    skipped: ENDED,
    failed: ENDED,
    gone: ENDED,
  },

  output: ({ event }) => event.output as Fate,
});
