import { assign, createMachine, type SnapshotFrom } from "xstate";
import { type CallEvent, isCallEvent } from "../../events/call.ts";
import type { Case, diagnosisEvents, Finding } from "../../events/diagnosis.ts";
import type { Failure } from "../../events/failure.ts";
import type { Json } from "../../events/json.ts";
import type { Deed, Trail } from "../../events/run.ts";
import type { EventOf } from "../../events/schemas.ts";
import { delayedCalls } from "../calls/delay.ts";
import { type Call, foldCall } from "../calls/state.ts";
import { type Child, delayedChildren, foldChild } from "../runs/children.ts";
import { ENDED, passEnding } from "../runs/lifecycle.ts";
import { Table } from "../table.ts";
import { callFor } from "./remedies.ts";

export interface Diagnosis {
  case?: Case;
  /** The latest failure, and the end of the conversation that led to it. */
  error: Failure;
  history: string[];
  /** Each finding, with what came of its remedy. */
  record: (Finding & { failure?: string; answer?: string })[];
  /** What the tries have used and done. */
  tokens: number;
  deeds: Deed[];
  /** Milliseconds spent waiting for people, and when its own question was put. */
  waited: number;
  askedAt: number;
  /** What the user has said to the work. Each try is given all of it. */
  messages: string[];
  output?: Json;
  /** One row in all: the diagnostician, a try, or a question. */
  children: Table<Child>;
  calls: Table<Call>;
}

export type DiagnosisState = SnapshotFrom<typeof machine>;

/** Takes over work that keeps failing, and ends as that work would have: with its result, or its failure. */
export const machine = createMachine({
  id: "diagnosis",
  types: {} as { context: Diagnosis; events: EventOf<typeof diagnosisEvents> },
  context: {
    error: { code: "", message: "" },
    history: [],
    record: [],
    tokens: 0,
    deeds: [],
    waited: 0,
    askedAt: 0,
    messages: [],
    children: Table.empty<Child>(),
    calls: Table.empty<Call>(),
  },

  initial: "idle",
  states: {
    idle: {
      on: {
        "diagnosis.started": {
          target: "choosing",
          actions: assign(({ event: { data } }) => ({
            case: data,
            error: data.error,
            history: data.history ?? [],
            messages: data.policy.messages ?? [],
          })),
        },
      },
    },

    /** It looks again, or has run out of remedies. */
    choosing: { on: { "diagnosis.examination.started": { target: "examining", actions: assign(examine) } } },

    examining: {
      on: {
        "diagnosis.made": {
          target: "prescribing",
          actions: assign(
            ({
              context,
              event: {
                data: { tokens, ...finding },
              },
            }) => ({ ...closed(context, { tokens }), record: [...context.record, finding] }),
          ),
        },
      },
    },

    prescribing: {
      on: {
        "diagnosis.try.started": {
          target: "trying",
          actions: assign(({ context, event }) => tryRemedy(context, event.data.call, event.at)),
        },
        "question.asked": {
          target: "asking",
          actions: assign(({ context, event }) => ({ calls: foldCall(context.calls, event), askedAt: event.at })),
        },
      },
    },

    trying: {
      on: {
        "diagnosis.try.failed": {
          target: "choosing",
          actions: assign(({ context, event: { data } }) => ({
            ...closed(context, data.trail),
            error: data.error,
            history: data.trail?.history ?? [],
            record: amended(context, { failure: data.error.message }),
          })),
        },
      },
    },

    asking: {
      on: {
        "diagnosis.advised": {
          target: "choosing",
          actions: assign(({ context, event }) => ({
            ...closed(context, { waited: event.at - context.askedAt }),
            record: amended(context, { answer: event.data.text }),
          })),
        },
      },
    },

    cancelling: {},

    completed: ENDED,
    failed: ENDED,
    cancelled: ENDED,
  },

  on: {
    "diagnosis.try.completed": {
      actions: assign(({ context, event: { data } }) => ({ ...closed(context, data.trail), output: data.output })),
    },
    "diagnosis.try.failed": { actions: assign(({ context, event }) => closed(context, event.data.trail)) },
    "message.queued": { actions: assign({ messages: ({ context, event }) => [...context.messages, event.data.text] }) },
    "child.*": { actions: assign({ children: ({ context, event }) => foldChild(context.children, event) }) },
    "fork.delayed": {
      actions: assign(({ context, event: { data } }) => ({
        calls: delayedCalls(context.calls, data.milliseconds),
        children: delayedChildren(context.children, data.milliseconds),
        askedAt: context.askedAt + data.milliseconds,
      })),
    },
    "cancel.requested": ".cancelling",
    "diagnosis.completed": ".completed",
    "diagnosis.failed": ".failed",
    "diagnosis.cancelled": ".cancelled",
    "*": {
      guard: ({ event }) => isCallEvent(event),
      actions: assign({ calls: ({ context, event }) => foldCall(context.calls, event as CallEvent) }),
    },
  },

  output: passEnding,
});

function examine({ context: { children, record } }: { context: Diagnosis }): Partial<Diagnosis> {
  const key = `diagnostician-${record.length + 1}`;
  return { children: children.set(key, { key, kind: "agent" }) };
}

function tryRemedy(diagnosis: Diagnosis, key: string, at: number): Partial<Diagnosis> {
  const { patient, timeout } = diagnosis.case as Case;
  if (patient.type === "tool") return { calls: diagnosis.calls.set(key, callFor(patient, diagnosis.record, timeout)) };

  const deadline = timeout === undefined ? undefined : at + timeout;
  return { children: diagnosis.children.set(key, { key, kind: "agent", deadline, told: diagnosis.messages.length }) };
}

function closed({ tokens, waited, deeds }: Diagnosis, trail: Trail = {}): Partial<Diagnosis> {
  return {
    children: Table.empty(),
    calls: Table.empty(),
    tokens: tokens + (trail.tokens ?? 0),
    waited: waited + (trail.waited ?? 0),
    deeds: [...deeds, ...(trail.deeds ?? [])],
  };
}

function amended({ record }: Diagnosis, sequel: { failure: string } | { answer: string }): Diagnosis["record"] {
  return record.map((entry, index) => (index === record.length - 1 ? { ...entry, ...sequel } : entry));
}
