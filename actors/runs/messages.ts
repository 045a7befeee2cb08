import type { AnyMachineSnapshot } from "xstate";
import type { Answer } from "../../commands/run.ts";
import { type Refusal, refuse } from "../define.ts";

const MOST_HELD = 1000;

/** Takes a message for a model's next turn. `held` is how many the run is keeping already. */
export function queue(
  state: AnyMachineSnapshot,
  { text, by }: Extract<Answer, { type: "run.say" }>["data"],
  held: number,
): { type: "message.queued"; data: { text: string; by?: string } }[] | Refusal {
  if (state.status === "done") return refuse(`That run has already ended: it is ${state.value}.`);
  if (state.value === "idle" || state.value === "cancelling") return refuse("That run is not under way.");
  if (held >= MOST_HELD) return refuse(`That run holds ${MOST_HELD} messages already, which is the limit.`);

  return [{ type: "message.queued", data: { text, by: by?.name } }];
}
