import type { WorkflowEvent } from "../../events/workflow.ts";
import { attemptKey, callEffects } from "../calls/effects.ts";
import { type Effects, each } from "../effects.ts";
import { childEffects } from "../runs/children.ts";
import { launchOf } from "./briefs.ts";
import { callerOf, onChildEnded, onWoken } from "./decide.ts";
import type { WorkflowState } from "./machine.ts";

export function effects(state: WorkflowState): Effects<WorkflowState, WorkflowEvent> {
  const { context } = state;
  const { children, messages, pauses } = context;
  const stop = state.value === "cancelling";

  return [
    callEffects(state, callerOf, stop),
    childEffects<WorkflowState, WorkflowEvent>({
      children,
      messages,
      stop,
      launchOf: (key, child) => launchOf(context, key, child),
      onEnded: onChildEnded,
    }),
    each("pauses", pauses, ({ until, attempt }, key) => [
      {
        type: "timer",
        key: `${attemptKey(key, attempt)}:pause`,
        at: until,
        settle: (_outcome, current: WorkflowState, moment) => onWoken(key, current, moment),
      },
    ]),
  ];
}
