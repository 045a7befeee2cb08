// What runs of every kind have in common: how they start once, end, and are cancelled.
import type { AnyMachineSnapshot } from "xstate";
import type { Outcome } from "../../commands/letter.ts";
import type { Failure } from "../../events/failure.ts";
import { canonical, type Json } from "../../events/json.ts";
import { Ending, type Trail } from "../../events/run.ts";
import { type Refusal, refuse } from "../define.ts";

/** A second start attaches to the run if it asks for the same thing. */
export function restart(state: AnyMachineSnapshot, recorded: unknown, asked: unknown): never[] | Refusal {
  if (canonical(recorded) === canonical(asked)) return [];
  if (state.value === "cancelled") return refuse("That run was cancelled. Choose a new id.");
  return refuse("A run with that id exists, with another input. Choose a new id, or repeat the same input.");
}

/** A cancel that comes before the start is recorded too, so that the start is refused. */
export function cancel(
  state: AnyMachineSnapshot,
  data: { isOverdue?: boolean } = {},
): { type: "cancel.requested"; data: typeof data }[] | Refusal {
  if (state.value === "cancelling" || state.value === "cancelled") return [];
  if (state.status === "done") return refuse(`That run has already ended: it is ${state.value}.`);
  return [{ type: "cancel.requested", data }];
}

/** A final state. Its output is the ending that the run's last event, such as `agent.failed`, stands for. */
export const ENDED = {
  type: "final",
  output: ({ event }: { event: { type: string; data: object } }): Ending =>
    Ending.parse({ output: null, ...event.data, status: event.type.split(".").at(-1) }),
} as const;

/** Makes the ending of a final state the output of its machine. */
export function passEnding({ event }: { event: { output: unknown } }): Ending {
  return event.output as Ending;
}

export type ChildEnding = { output: Json; trail?: Trail } & (
  | { status: "completed" }
  | { status: "failed" | "rejected" | "cancelled"; error: Failure }
);

/** How a child run ended. One that refused to start has failed. */
export function childEnding(outcome: Outcome): ChildEnding {
  if (outcome.status === "failed") return { status: "failed", output: null, error: outcome.error };

  const { status, output, error, trail } = Ending.parse(outcome.status === "done" && outcome.value);
  if (status === "completed") return { status, output, trail };
  return { status, output, trail, error: error ?? { code: status, message: `It was ${status}.` } };
}
