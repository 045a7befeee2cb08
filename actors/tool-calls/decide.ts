import type { Outcome } from "../../commands/letter.ts";
import type { Answer } from "../../commands/run.ts";
import type { Finding, Screening } from "../../commands/tool.ts";
import { hash } from "../../events/hash.ts";
import { type Refusal, refuse } from "../define.ts";
import type { Moment } from "../effects.ts";
import type { Caller, ToolCall, ToolCallEvent } from "./state.ts";

type Events<Own> = (Own | ToolCallEvent)[];

const REPEAT: Screening = { reason: "a step of an earlier plan already made this very call, and then failed" };

export function onScreened<Own>(caller: Caller<Own>, call: string, outcome: Outcome, moment: Moment): Events<Own> {
  if (outcome.status !== "done") return outcome.status === "failed" ? [caller.failed(call, outcome.error)] : [];

  const screening = caller.calls.get(call)?.isRepeat ? REPEAT : (outcome.value as Screening);
  if ("approved" in screening) return [{ type: "approval.waived", data: { call, approved: screening.approved } }];

  return [{ type: "approval.requested", data: { ...requestFor(caller, call, moment), ...screening } }];
}

/** A host that was given up for dead may still answer, and then nobody need be asked. */
export function onResult<Own>(caller: Caller<Own>, call: string, outcome: Outcome, moment: Moment): Events<Own> {
  const { tool, request } = caller.calls.get(call) as ToolCall;

  if (outcome.status === "unknown") {
    return [tool.hasCheck ? { type: "outcome.lost", data: { call } } : unknown(caller, call, moment)];
  }

  const result = outcome.status === "done" ? caller.completed(call, outcome.value) : caller.failed(call, outcome.error);
  return request ? [{ type: "outcome.resolved", data: { request, call, as: outcome.status } }, result] : [result];
}

/** A check can prove that a call happened, but not that it didn't: it may still be on its way. */
export function onChecked<Own>(caller: Caller<Own>, call: string, outcome: Outcome, moment: Moment): Events<Own> {
  const finding = outcome.status === "done" ? (outcome.value as Finding) : null;
  return [finding ? caller.completed(call, finding.output) : unknown(caller, call, moment)];
}

export function onAnswer<Own>(caller: Caller<Own>, answer: Answer, isStopping: boolean): Events<Own> | Refusal {
  const { request = "" } = answer.data;
  const [call, open] = caller.calls.entries().find(([, row]) => row.request === request) ?? [];
  if (call === undefined || !open) return refuse(`Request ${request} has already been decided.`);

  if (answer.type === "run.resolve") {
    if (open.phase !== "unknown") return refuse(`Request ${request} is an approval. Approve or deny it.`);
    if (answer.data.as === "retry" && isStopping) return refuse("The run is stopping. Resolve it as done or failed.");
    return resolve(caller, call, request, answer.data);
  }

  if (open.phase !== "asking") return refuse(`Request ${request} is an unknown outcome. Resolve it.`);
  if (answer.type === "run.deny") return deny(caller, call, request, answer.data.reason);

  const always = answer.data.always ?? false;
  if (always && open.scope === undefined) return refuse("Calls like this one must be approved one at a time.");
  return [{ type: "approval.granted", data: { request, call, always } }];
}

/** Nobody should be asked to approve work for a run that is stopping. */
export function withdrawApprovals<Own>(caller: Caller<Own>): Events<Own> {
  return caller.calls.entries().flatMap(([call, { phase, request = "" }]): Events<Own> => {
    if (phase !== "asking") return [];

    const error = { code: "cancelled", message: "The run stopped before this call was approved." };
    return [{ type: "approval.withdrawn", data: { request, call } }, caller.failed(call, error)];
  });
}

function deny<Own>(caller: Caller<Own>, call: string, request: string, reason: string | undefined): Events<Own> {
  const message = `A person denied this call${reason ? `: ${reason}` : "."}`;
  return [
    { type: "approval.denied", data: { request, call, reason } },
    caller.failed(call, { code: "denied", message }),
  ];
}

function resolve<Own>(
  caller: Caller<Own>,
  call: string,
  request: string,
  { as, output = null }: Extract<Answer, { type: "run.resolve" }>["data"],
): Events<Own> {
  const resolved: ToolCallEvent = { type: "outcome.resolved", data: { request, call, as } };

  if (as === "retry") return [resolved];
  if (as === "done") return [resolved, caller.completed(call, output)];
  return [resolved, caller.failed(call, { code: "tool", message: "A person confirmed that this call failed." })];
}

function unknown<Own>(caller: Caller<Own>, call: string, moment: Moment): ToolCallEvent {
  return { type: "outcome.unknown", data: requestFor(caller, call, moment) };
}

/** A request's id is short enough to type, and differs for every question, in this run or another. */
function requestFor<Own>(
  caller: Caller<Own>,
  call: string,
  { path, now }: Moment,
): Extract<ToolCallEvent, { type: "outcome.unknown" }>["data"] {
  const { tool, phase, retries } = caller.calls.get(call) as ToolCall;
  const input = caller.inputOf(call);
  const seed = JSON.stringify([path, call, phase, retries, now, input]);
  const digits = [hash(seed), hash(`${hash(seed)}${seed}`)].map((part) => part.toString(36).padStart(4, "0").slice(-4));

  return { request: `q${digits.join("")}`, call, tool: tool.name, input };
}
