import type { DiagnosisEvent } from "../../events/diagnosis.ts";
import { callEffects } from "../calls/effects.ts";
import type { Effects } from "../effects.ts";
import { childEffects } from "../runs/children.ts";
import { examination, retry } from "./briefs.ts";
import { callerOf, onChildEnded } from "./decide.ts";
import type { DiagnosisState } from "./machine.ts";

export function effects(state: DiagnosisState): Effects<DiagnosisState, DiagnosisEvent> {
  const { context, value } = state;
  const { children, messages, case: given } = context;
  const stop = value === "cancelling";
  if (!given) return [];

  const { patient } = given;
  return [
    callEffects(state, callerOf, stop),
    childEffects<DiagnosisState, DiagnosisEvent>({
      children,
      messages,
      stop,
      launchOf: (key, { told }) =>
        key.startsWith("try-") && patient.type === "agent"
          ? retry({ ...context, messages: messages.slice(0, told) }, given, patient)
          : examination(context, given),
      onEnded: onChildEnded,
    }),
  ];
}
