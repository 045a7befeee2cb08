import type { UndoEvent } from "../../events/undo.ts";
import { callEffects } from "../calls/effects.ts";
import type { Effects } from "../effects.ts";
import { callerOf } from "./decide.ts";
import type { UndoState } from "./machine.ts";

export function effects(state: UndoState): Effects<UndoState, UndoEvent> {
  return [callEffects(state, callerOf, state.value === "cancelling")];
}
