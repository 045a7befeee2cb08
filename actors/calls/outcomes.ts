// What follows from a tool's answers.
import { UNRECORDED, UNRECORDED_SCOPE } from "../../commands/fork.ts";
import type { Outcome } from "../../commands/letter.ts";
import type { Screening, Trace } from "../../commands/tool.ts";
import type { CallEvent, Opening } from "../../events/call.ts";
import type { Moment } from "../effects.ts";
import { expiry, requestId } from "./requests.ts";
import { argumentsOf, type Call, type Caller } from "./state.ts";

type Events<Own> = (Own | CallEvent)[];

export function onScreened<Own>(caller: Caller<Own>, call: string, outcome: Outcome, moment: Moment): Events<Own> {
  if (outcome.status !== "done") return outcome.status === "failed" ? caller.failed(call, outcome.error, moment) : [];

  const { mustAsk } = caller.calls.get(call) as Call;
  const screening = outcome.value as Screening;

  // `call` comes last, so that a tool's host cannot waive another call than the one that it was asked about.
  if ("approved" in screening && !mustAsk) return [{ type: "approval.waived", data: { ...screening, call } }];

  const { reason = "", scope, expires } = "approved" in screening ? {} : screening;
  const terms = mustAsk ? { reason: mustAsk } : { reason, scope };
  const data = {
    ...requestFor(caller, call, moment),
    ...terms,
    role: screening.role,
    expiresAt: expiry(expires, moment),
  };
  return [{ type: "approval.requested", data }];
}

/** A host that was given up for dead may still answer, and then nobody need be asked. */
export function onResult<Own>(caller: Caller<Own>, call: string, outcome: Outcome, moment: Moment): Events<Own> {
  const { tool, request, role } = caller.calls.get(call) as Call;

  if (outcome.status === "unknown") {
    return [tool?.hasCheck ? { type: "outcome.lost", data: { call } } : unknown(caller, call, moment, outcome.reason)];
  }

  if (outcome.status === "failed" && outcome.error.code === UNRECORDED) {
    const terms = { reason: outcome.error.message, scope: UNRECORDED_SCOPE, role };
    return [{ type: "approval.requested", data: { ...requestFor(caller, call, moment), ...terms } }];
  }

  const result =
    outcome.status === "done" ? caller.completed(call, outcome.value) : caller.failed(call, outcome.error, moment);
  if (!request) return result;

  return [{ type: "outcome.resolved", data: { request: request.data.request, call, as: outcome.status } }, ...result];
}

/** A check can prove that a call happened, but not that it didn't: it may still be on its way. */
export function onChecked<Own>(caller: Caller<Own>, call: string, outcome: Outcome, moment: Moment): Events<Own> {
  const trace = outcome.status === "done" ? (outcome.value as Trace) : null;
  return trace ? caller.completed(call, trace.output) : [unknown(caller, call, moment)];
}

function unknown(caller: Caller<unknown>, call: string, moment: Moment, reason?: string): CallEvent {
  const { role } = caller.calls.get(call) ?? {};
  return { type: "outcome.unknown", data: { ...requestFor(caller, call, moment), role, reason } };
}

function requestFor(
  caller: Caller<unknown>,
  call: string,
  moment: Moment,
): Extract<Opening, { type: "outcome.unknown" }>["data"] {
  const { tool, phase, attempt, retries, edits } = caller.calls.get(call) as Call;
  const input = argumentsOf(caller, call);

  return {
    request: requestId(moment, call, phase, attempt, retries, edits, input),
    call,
    tool: tool?.name ?? "",
    input,
  };
}
