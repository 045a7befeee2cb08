import { assign, createMachine, type SnapshotFrom } from "xstate";
import { type CallEvent, isCallEvent } from "../../events/call.ts";
import type { conversationEvents } from "../../events/conversation.ts";
import type { ConversationDefinition } from "../../events/definitions.ts";
import type { Deed, Policy } from "../../events/run.ts";
import type { EventOf } from "../../events/schemas.ts";
import { type Call, foldCall } from "../calls/state.ts";
import { ENDED, passEnding } from "../runs/lifecycle.ts";
import { Table } from "../table.ts";

export type Line = { user: string } | { coder: string };

/** One agent that stays for the whole conversation, and so remembers it. Another begins only if it fails. */
export interface Coder {
  key: string;
  /** How much of the dialogue is in its task. */
  briefed: number;
  /** The user's messages for it since then, and how many of them it has been sent. */
  messages: string[];
  told: number;
}

export interface Conversation {
  opening?: { message: string; definition: ConversationDefinition; policy: Policy };
  scope: string;
  dialogue: Line[];
  /** What the user has said and the Coder has not been given, and how much of it the Router is looking at. */
  unrouted: string[];
  routing: number;
  /** The Reasoner, Router or Summariser that is at work. */
  helper?: "reasoner" | "router" | "summariser";
  coder?: Coder;
  coders: number;
  /** What the Coders that failed had done. */
  deeds: Deed[];
  routes: number;
  /** The question that it pauses on. */
  calls: Table<Call>;
}

export type ConversationState = SnapshotFrom<typeof machine>;

export const machine = createMachine({
  id: "conversation",
  types: {} as { context: Conversation; events: EventOf<typeof conversationEvents> },
  context: {
    scope: "",
    dialogue: [],
    unrouted: [],
    routing: 0,
    coders: 0,
    deeds: [],
    routes: 0,
    calls: Table.empty<Call>(),
  },

  initial: "idle",
  states: {
    idle: {
      on: {
        "conversation.started": {
          target: "scoping",
          actions: assign(({ event: { data } }) => ({ opening: data, dialogue: [{ user: data.message }] })),
        },
      },
    },

    scoping: {
      entry: assign({ helper: "reasoner" }),
      on: { "conversation.scoped": { target: "coding", actions: assign(({ event }) => event.data) } },
    },

    /** A message that comes now needs no Router: the Coder sees it at its next turn. */
    coding: {
      entry: assign(({ context }) => ({ ...handOver(context, context.unrouted), helper: undefined, unrouted: [] })),
      on: {
        "message.queued": { actions: assign(({ context, event }) => handOver(context, [event.data.text])) },
        "conversation.replied": {
          actions: assign({ dialogue: ({ context, event }) => [...context.dialogue, { coder: event.data.text }] }),
        },
        "question.asked": {
          target: "paused",
          actions: assign({ calls: ({ context, event }) => foldCall(context.calls, event) }),
        },
      },
    },

    /** It needs no process and no memory here, for as long as the user takes. */
    paused: { on: { "conversation.routing.started": "routing" } },

    routing: {
      entry: assign(({ context }) => ({
        helper: "router",
        routes: context.routes + 1,
        routing: context.unrouted.length,
      })),
      on: {
        "conversation.routing.started": { target: "routing", reenter: true },
        "conversation.routed": [
          { guard: ({ event }) => event.data.next === "coder", target: "coding" },
          { target: "closing" },
        ],
      },
    },

    /** The Coder is dismissed, and then the Summariser writes the result. */
    closing: { entry: assign({ helper: "summariser" }) },

    cancelling: { on: { "conversation.helper.stopped": { actions: assign({ helper: undefined }) } } },

    completed: ENDED,
    failed: ENDED,
    cancelled: ENDED,
  },

  on: {
    "message.queued": { actions: assign({ unrouted: ({ context, event }) => [...context.unrouted, event.data.text] }) },
    "child.told": {
      actions: assign({ coder: ({ context: { coder } }) => coder && { ...coder, told: coder.told + 1 } }),
    },
    "conversation.coder.ended": {
      actions: assign({
        coder: undefined,
        deeds: ({ context, event }) => [...context.deeds, ...(event.data.trail?.deeds ?? [])],
      }),
    },
    "question.answered": { actions: assign({ calls: Table.empty<Call>() }) },
    "request.withdrawn": { actions: assign({ calls: Table.empty<Call>() }) },
    "cancel.requested": {
      target: ".cancelling",
      actions: assign({ helper: ({ context }) => (isSummaryHeldBack(context) ? undefined : context.helper) }),
    },
    "conversation.completed": ".completed",
    "conversation.failed": ".failed",
    "conversation.cancelled": ".cancelled",
    "*": {
      guard: ({ event }) => isCallEvent(event),
      actions: assign({ calls: ({ context, event }) => foldCall(context.calls, event as CallEvent) }),
    },
  },

  output: passEnding,
});

export function isSummaryHeldBack({ helper, coder }: Conversation): boolean {
  return helper === "summariser" && coder !== undefined;
}

function handOver({ dialogue: earlier, coder, coders }: Conversation, texts: string[]): Partial<Conversation> {
  const dialogue = [...earlier, ...texts.map((user) => ({ user }))];
  if (coder) return { dialogue, coder: { ...coder, messages: [...coder.messages, ...texts] } };

  const key = coders === 0 ? "coder" : `coder~${coders + 1}`;
  return { dialogue, coders: coders + 1, coder: { key, briefed: dialogue.length, messages: [], told: 0 } };
}
