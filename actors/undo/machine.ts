import { assign, createMachine, type SnapshotFrom } from "xstate";
import type { ToolDefinition } from "../../events/definitions.ts";
import type { Policy } from "../../events/run.ts";
import type { EventOf } from "../../events/schemas.ts";
import type { Doing, undoEvents } from "../../events/undo.ts";
import { type Call, foldCall, newCall } from "../calls/state.ts";
import { ENDED, passEnding } from "../runs/lifecycle.ts";
import { Table } from "../table.ts";

export interface Undo {
  run: string;
  doings: Doing[];
  tools: ToolDefinition[];
  policy: Policy;
  /** How many doings have been dealt with. */
  dealt: number;
  /** At most one, since each may depend on all that came after it having been undone. */
  calls: Table<Call>;
  /** Why each of those that still stand does, by call. */
  left: Table<{ reason: string; hasFailed: boolean }>;
}

export type UndoState = SnapshotFrom<typeof machine>;

export const machine = createMachine({
  id: "undo",
  types: {} as { context: Undo; events: EventOf<typeof undoEvents> },
  context: {
    run: "",
    doings: [],
    tools: [],
    policy: { allow: [] },
    dealt: 0,
    calls: Table.empty<Call>(),
    left: Table.empty<{ reason: string; hasFailed: boolean }>(),
  },

  initial: "idle",
  states: {
    idle: { on: { "undo.started": { target: "undoing", actions: assign(({ event }) => event.data) } } },

    undoing: {
      on: {
        "undo.call.started": { actions: assign(({ context, event }) => started(context, event.data.call)) },
        "undo.call.skipped": {
          actions: assign(({ context, event: { data } }) => dealtWith(context, data.call, data.reason)),
        },
        "undo.completed": "completed",
        "undo.failed": "failed",
      },
    },

    cancelling: { on: { "undo.cancelled": "cancelled" } },

    completed: ENDED,
    failed: ENDED,
    cancelled: ENDED,
  },

  on: {
    "undo.call.completed": { actions: assign(({ context, event }) => dealtWith(context, event.data.call)) },
    "undo.call.failed": {
      actions: assign(({ context, event: { data } }) => dealtWith(context, data.call, data.error.message)),
    },
    "outcome.*": { actions: assign(({ context, event }) => ({ calls: foldCall(context.calls, event) })) },
    "webhook.called": { actions: assign(({ context, event }) => ({ calls: foldCall(context.calls, event) })) },
    "cancel.requested": ".cancelling",
  },

  output: passEnding,
});

export function doingOf({ doings }: Undo, call: string): Doing {
  return doings[Number(call) - 1] as Doing;
}

/** The person who asked for the undo has approved it, and the tool's `check` knows only of its `run`. */
function started(undo: Undo, call: string): Partial<Undo> {
  const { key, tool: name, output, workspace } = doingOf(undo, call);
  const tool = undo.tools.find((each) => each.name === name) as ToolDefinition;
  const terms = { workspace, undoes: { run: undo.run, key, output } };

  return { calls: undo.calls.set(call, newCall({ ...tool, mayAsk: false, hasCheck: false }, terms)) };
}

function dealtWith({ dealt, calls, left }: Undo, call: string, reason?: string): Partial<Undo> {
  const remains = reason === undefined ? undefined : { reason, hasFailed: calls.get(call) !== undefined };
  return { dealt: dealt + 1, calls: calls.set(call, undefined), left: left.set(call, remains) };
}
