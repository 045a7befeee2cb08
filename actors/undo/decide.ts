import type { UndoCommand } from "../../commands/undo.ts";
import { type Json, mapLeaves } from "../../events/json.ts";
import type { UndoEvent } from "../../events/undo.ts";
import { onAnswer } from "../calls/answers.ts";
import type { Caller } from "../calls/state.ts";
import type { Refusal } from "../define.ts";
import type { Moment } from "../effects.ts";
import { cancel, restart } from "../runs/lifecycle.ts";
import { doingOf, type Undo, type UndoState } from "./machine.ts";

/** Of each argument, in the report. */
const MOST_QUOTED = 200;

export function decide(state: UndoState, command: UndoCommand, moment: Moment): UndoEvent[] | Refusal {
  if (command.type === "run.cancel") return cancel(state);
  if (command.type === "run.resolve") return onAnswer(callerOf(state), command, moment, state.value === "cancelling");

  if (state.value === "idle") return [{ type: "undo.started", data: command.data }];
  return restart(state, state.context.run, command.data.run);
}

/** One that fails does not stop the rest. */
export function proceed({ value, context }: UndoState): UndoEvent[] {
  if (value === "idle" || context.calls.size > 0) return [];
  if (value === "cancelling") return [{ type: "undo.cancelled", data: {} }];

  const doing = context.doings[context.dealt];
  if (!doing) return [report(context)];

  const names = { call: String(context.dealt + 1), tool: doing.tool };
  if (doing.obstacle) return [{ type: "undo.call.skipped", data: { ...names, reason: doing.obstacle } }];
  return [{ type: "undo.call.started", data: names }];
}

export function callerOf({ context }: UndoState): Caller<UndoEvent> {
  return {
    calls: context.calls,
    policy: context.policy,
    inputOf: (call) => doingOf(context, call).input,
    completed: (call) => [{ type: "undo.call.completed", data: { call, key: doingOf(context, call).key } }],
    failed: (call, error) => [{ type: "undo.call.failed", data: { call, error } }],
  };
}

function report({ doings, left }: Undo): UndoEvent {
  const output: { undone: Json[]; left: Json[] } = { undone: [], left: [] };

  for (const [index, { tool, input: whole }] of doings.entries()) {
    const input = mapLeaves(whole, (leaf) => (typeof leaf === "string" ? leaf.slice(0, MOST_QUOTED) : leaf));
    const { reason } = left.get(String(index + 1)) ?? {};

    if (reason === undefined) output.undone.push({ tool, input });
    else output.left.push({ tool, input, reason });
  }

  const failures = left.entries().filter(([, { hasFailed }]) => hasFailed).length;
  if (failures === 0) return { type: "undo.completed", data: { output } };

  const message = `${failures} of the calls could not be undone. Put right what stopped them, and undo the run again.`;
  return { type: "undo.failed", data: { error: { code: "incomplete", message }, output } };
}
