// How a request ends: with a person's answer, or without one.
import type { Answer } from "../../commands/run.ts";
import { suggest } from "../../commands/suggestion.ts";
import type { CallEvent, Opening } from "../../events/call.ts";
import type { Failure } from "../../events/failure.ts";
import { isObject, type Json, type JsonObject } from "../../events/json.ts";
import { type Refusal, refuse } from "../define.ts";
import type { Moment } from "../effects.ts";
import { schemaFlaw } from "../schemas/validator.ts";
import { expiryOf } from "./requests.ts";
import { type Call, type Caller, edited } from "./state.ts";

type Events<Own> = (Own | CallEvent)[];
type DataOf<Type> = Extract<Answer, { type: Type }>["data"];
type Approval = Extract<Opening, { type: "approval.requested" }>["data"];

const WAYS_TO_ANSWER: Record<Opening["type"], { commands: Answer["type"][]; advice: string }> = {
  "approval.requested": { commands: ["run.approve", "run.deny"], advice: "an approval. Approve or deny it" },
  "question.asked": { commands: ["run.say"], advice: "a question. Say your answer" },
  "outcome.unknown": { commands: ["run.resolve"], advice: "an unknown outcome. Resolve it" },
};

export function onAnswer<Own>(
  caller: Caller<Own>,
  answer: Answer,
  moment: Moment,
  isStopping: boolean,
): Events<Own> | Refusal {
  const { request = "", by } = answer.data;
  const [, open] = caller.calls.entries().find(([, call]) => call.request?.data.request === request) ?? [];
  if (!open?.request) return refuse(`Request ${request} has already been decided.`);

  const obstacle = obstacleTo(answer, open.request, moment);
  if (obstacle) return refuse(`Request ${request} ${obstacle}.`);

  const { call } = open.request.data;
  const names = { request, call, by: by?.name };

  switch (answer.type) {
    case "run.say":
      return [{ type: "question.answered", data: names }, ...caller.completed(call, answer.data.text)];

    case "run.approve":
      return approve(caller, open, answer.data);

    case "run.deny": {
      const { reason } = answer.data;
      const error = { code: "denied", message: `A person denied it${reason ? `: ${reason}` : "."}` };
      return [{ type: "approval.denied", data: { ...names, reason } }, ...caller.failed(call, error, moment)];
    }

    case "run.resolve": {
      const { as, output = null } = answer.data;
      const resolved: CallEvent = { type: "outcome.resolved", data: { ...names, as } };

      if (as === "done") return [resolved, ...caller.completed(call, output)];
      if (as === "retry") return isStopping ? refuse("The run is stopping. Resolve it as done or failed.") : [resolved];

      const error = { code: "confirmed", message: "A person confirmed that this call failed." };
      return [resolved, ...caller.failed(call, error, moment)];
    }
  }
}

export function onExpired<Own>(caller: Caller<Own>, request: Opening, moment: Moment): Events<Own> {
  return drop(caller, request, "request.expired", { code: "expired", message: "Nobody answered in time." }, moment);
}

/** Nobody should be asked about work for a run that is stopping. An unknown outcome must still be settled. */
export function withdrawRequests<Own>(caller: Caller<Own>, moment: Moment): Events<Own> {
  const error = { code: "cancelled", message: "The run stopped before this was answered." };

  return caller.calls
    .entries()
    .flatMap(([, { phase, request }]) =>
      phase === "asking" && request ? drop(caller, request, "request.withdrawn", error, moment) : [],
    );
}

function drop<Own>(
  caller: Caller<Own>,
  { data: { request, call } }: Opening,
  type: "request.expired" | "request.withdrawn",
  error: Failure,
  moment: Moment,
): Events<Own> {
  return [{ type, data: { request, call } }, ...caller.failed(call, error, moment)];
}

/** A request is over once its time has come, whether or not any process has noticed. */
function obstacleTo({ type, data: { by } }: Answer, request: Opening, { now }: Moment): string | undefined {
  const { commands, advice } = WAYS_TO_ANSWER[request.type];
  if (!commands.includes(type)) return `is ${advice}`;
  if (now >= (expiryOf(request) ?? Number.POSITIVE_INFINITY)) return "has expired";

  const role = request.type === "question.asked" ? undefined : request.data.role;
  if (role === undefined || by?.roles.includes(role)) return undefined;
  return `needs the role "${role}", and "roles" in troupe.yaml does not give it to "${by?.name ?? "this sender"}"`;
}

function approve<Own>(caller: Caller<Own>, open: Call, answer: DataOf<"run.approve">): Events<Own> | Refusal {
  const asked = open.request?.data as Approval;
  const { request, call, input, scope } = asked;
  const { always = false, edit, by } = answer;

  if (always && scope === undefined) return refuse("Requests like this one must be approved one at a time.");
  if (always && edit) return refuse('An edit is for this call alone, so it cannot go with "always".');

  const flaw = edit && editFlaw(open, asked, edit);
  if (flaw) return refuse(`That edit cannot be made: ${flaw}`);

  const granted: CallEvent = { type: "approval.granted", data: { request, call, always, edit, by: by?.name } };
  return open.tool ? [granted] : [granted, ...caller.completed(call, edited(input, edit))];
}

/** A misspelt field must not let the call go ahead with its old value. */
function editFlaw({ tool }: Call, { input }: Approval, edit: JsonObject): string | undefined {
  const properties = tool?.input.properties;
  const fields = Object.keys({ ...(isObject(input) ? input : {}), ...(isObject(properties) ? properties : {}) });

  const unknown = Object.keys(edit).find((field) => !fields.includes(field));
  if (unknown !== undefined) return `there is no field "${unknown}".${suggest(unknown, fields)}`;
  if (tool) return schemaFlaw(tool.input, edited(input, edit));

  // A step has no schema, and the steps after it expect what it was shown.
  for (const [field, value] of Object.entries(edit)) {
    const shown = (input as JsonObject)[field] ?? null;
    if (shown !== null && kindOf(shown) !== kindOf(value)) return `"${field}" must stay ${kindOf(shown)}.`;
  }
}

function kindOf(value: Json): string {
  if (value === null) return "null";
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "an object";
  return { string: "text", number: "a number", boolean: "true or false" }[typeof value as "string"];
}
