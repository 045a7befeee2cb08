import type { DiagnosisCommand } from "../../commands/diagnosis.ts";
import { type Case, type DiagnosisEvent, Finding } from "../../events/diagnosis.ts";
import { asText } from "../../events/json.ts";
import type { Trail } from "../../events/run.ts";
import { onAnswer, withdrawRequests } from "../calls/answers.ts";
import { deedOf, isDeed } from "../calls/deeds.ts";
import { question } from "../calls/requests.ts";
import { argumentsOf, type Caller } from "../calls/state.ts";
import type { Refusal } from "../define.ts";
import type { Moment } from "../effects.ts";
import { type ChildEnding, cancel, restart } from "../runs/lifecycle.ts";
import { queue } from "../runs/messages.ts";
import { mayBeMended } from "../runs/setbacks.ts";
import type { Diagnosis, DiagnosisState } from "./machine.ts";
import { basesIn, inputFor, toolFor } from "./remedies.ts";

export function decide(state: DiagnosisState, command: DiagnosisCommand, moment: Moment): DiagnosisEvent[] | Refusal {
  if (command.type === "run.cancel") return cancel(state);
  if (command.type === "run.delay") return [{ type: "fork.delayed", data: command.data }];
  if (command.type === "run.say" && !command.data.request)
    return queue(state, command.data, state.context.messages.length);
  if (command.type !== "diagnosis.launch")
    return onAnswer(callerOf(state), command, moment, state.value === "cancelling");

  if (state.value === "idle") return [{ type: "diagnosis.started", data: command.data }];
  return restart(state, state.context.case, command.data);
}

export function proceed(state: DiagnosisState, moment: Moment): DiagnosisEvent[] {
  const { value, context: diagnosis } = state;
  const { output, calls, children } = diagnosis;

  if (output !== undefined) return [{ type: "diagnosis.completed", data: { output, trail: trailOf(diagnosis) } }];
  if (value === "choosing") return [choose(diagnosis)];
  if (value === "prescribing") return [prescribe(diagnosis, moment)];
  if (value !== "cancelling") return [];

  if (calls.size + children.size > 0) return withdrawRequests(callerOf(state), moment);
  return [{ type: "diagnosis.cancelled", data: { trail: trailOf(diagnosis) } }];
}

/** If the diagnostician itself fails, the work ends with the failure that it had. */
export function onChildEnded(call: string, ending: ChildEnding, { value, context }: DiagnosisState): DiagnosisEvent[] {
  const { output, trail } = ending;

  if (value === "examining") {
    if (ending.status === "completed")
      return [{ type: "diagnosis.made", data: { ...Finding.parse(output), tokens: trail?.tokens } }];
    return [giveBack(context, `It could not be diagnosed: ${ending.error.message}`)];
  }

  if (ending.status === "completed" && call.startsWith("try-")) {
    return [{ type: "diagnosis.try.completed", data: { call, output, trail } }];
  }
  const error = "error" in ending ? ending.error : { code: "cancelled", message: "It was cancelled." };
  return [{ type: "diagnosis.try.failed", data: { call, error, trail } }];
}

export function callerOf({ context }: DiagnosisState): Caller<DiagnosisEvent> {
  const { calls, record, case: given } = context;

  const caller: Caller<DiagnosisEvent> = {
    calls,
    policy: given?.policy ?? { allow: [] },
    identity: { knowledge: given?.patient.type === "tool" ? basesIn(given.patient.input) : [] },
    inputOf: () => (given?.patient.type === "tool" ? inputFor(given.patient, record) : null),
    failed: (call, error) => [{ type: "diagnosis.try.failed", data: { call, error } }],

    completed(call, output) {
      const tool = calls.get(call)?.tool;
      if (!tool) return [{ type: "diagnosis.advised", data: { text: asText(output) } }];

      const deeds = isDeed(tool) ? [deedOf(tool.name, argumentsOf(caller, call))] : [];
      return [{ type: "diagnosis.try.completed", data: { call, output, trail: { deeds } } }];
    },
  };
  return caller;
}

/** What a person has just said is always acted on, even after the last remedy. */
function choose(diagnosis: Diagnosis): DiagnosisEvent {
  const { record, error } = diagnosis;
  const hasRemedies = record.length < (diagnosis.case as Case).healer.remedies || record.at(-1)?.answer !== undefined;

  if (hasRemedies && mayBeMended(error)) return { type: "diagnosis.examination.started", data: {} };
  return giveBack(diagnosis, `Diagnosis: ${record.at(-1)?.finding}`);
}

function prescribe(diagnosis: Diagnosis, moment: Moment): DiagnosisEvent {
  const { record } = diagnosis;
  const { patient } = diagnosis.case as Case;
  const { finding, remedy, guidance } = record.at(-1) as Finding;

  if (remedy === "replan") return giveBack(diagnosis, `Diagnosis: ${finding}\nAnother way is needed: ${guidance}`);
  if (remedy === "give_up") return giveBack(diagnosis, `Diagnosis: ${finding}\n${guidance}`, "incurable");
  if (remedy === "ask_user") return question(`question-${record.length}`, `${finding}\n${guidance}`, moment);

  const tool = patient.type === "tool" ? toolFor(patient, record).name : undefined;
  return { type: "diagnosis.try.started", data: { call: `try-${record.length}`, tool } };
}

function giveBack(diagnosis: Diagnosis, remark: string, code = diagnosis.error.code): DiagnosisEvent {
  const error = { code, message: `${diagnosis.error.message}\n${remark}` };
  return { type: "diagnosis.failed", data: { error, trail: trailOf(diagnosis) } };
}

function trailOf({ tokens, waited, deeds, record }: Diagnosis): Trail {
  const findings = record.map(({ finding, remedy, guidance }) => `${finding} (${remedy}: ${guidance})`);
  return { tokens, waited, deeds, findings };
}
