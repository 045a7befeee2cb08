import type { ToolRequest } from "../../commands/tool.ts";
import type { CallEvent, Opening } from "../../events/call.ts";
import type { ToolDefinition } from "../../events/definitions.ts";
import type { Failure } from "../../events/failure.ts";
import { isObject, type Json, type JsonObject } from "../../events/json.ts";
import type { Policy } from "../../events/run.ts";
import type { Moment } from "../effects.ts";
import type { Table } from "../table.ts";

export interface Terms extends Pick<ToolRequest, "timeout" | "undoes" | "workspace"> {
  /** Why a person must agree to it, whatever its tool says. */
  mustAsk?: string;
  /** It fails at once if no host has its tool. */
  isOptional?: boolean;
  /** Counts the tries of a step, from 1. All share one idempotency key. */
  attempt?: number;
}

/**
 * One call that has no result yet, to a tool or to a person.
 *
 *     screening → asking → running → checking → unknown
 *
 * Only a tool that may need approval starts at `screening`, and only a lost call goes past `running`. A question,
 * or an approval with no tool behind it, is only ever `asking`.
 */
export interface Call extends Terms {
  tool?: ToolDefinition;
  phase: "screening" | "asking" | "running" | "checking" | "unknown";
  approved?: boolean;
  role?: string;
  /** What people have changed in its input, and how often. */
  edit?: JsonObject;
  edits?: number;
  /** How often a person has had it tried again. */
  retries?: number;
  /** The open request to a person, while `asking` or `unknown`. */
  request?: Opening;
  isAnnounced?: boolean;
}

/** What a run brings to its calls: their arguments, and its own events for their results. */
export interface Caller<Event> {
  calls: Table<Call>;
  policy: Policy;
  identity?: ToolRequest["caller"];
  inputOf(call: string): Json;
  completed(call: string, output: Json): Event[];
  failed(call: string, error: Failure, moment: Moment): Event[];
}

export function newCall(tool: ToolDefinition, terms: Terms = {}): Call {
  return { tool, phase: tool.mayAsk || terms.mustAsk ? "screening" : "running", ...terms };
}

/** The input as it stands after any edits. */
export function argumentsOf(caller: Caller<unknown>, call: string): Json {
  return edited(caller.inputOf(call), caller.calls.get(call)?.edit);
}

export function edited(input: Json, edit: JsonObject | undefined): Json {
  return edit && isObject(input) ? { ...input, ...edit } : input;
}

/** Events that end a call change nothing here: the caller's own result event follows, and removes it. */
export function foldCall(calls: Table<Call>, event: CallEvent): Table<Call> {
  const { call: id } = event.data;
  const call = calls.get(id);
  const become = (fields: Partial<Call> & Pick<Call, "phase">): Table<Call> =>
    calls.set(id, { ...call, request: undefined, isAnnounced: false, ...fields });

  switch (event.type) {
    case "approval.waived":
      return become({ phase: "running", approved: event.data.approved, role: event.data.role });
    case "approval.requested":
      return become({ phase: "asking", request: event, role: event.data.role });
    case "question.asked":
      return become({ phase: "asking", request: event });
    case "approval.granted":
      return become({ approved: true, mustAsk: undefined, ...afterEdit(call, event.data.edit) });
    case "outcome.lost":
      return become({ phase: "checking" });
    case "outcome.unknown":
      return become({ phase: "unknown", request: event });
    case "outcome.resolved":
      return event.data.as === "retry" ? become({ phase: "running", retries: (call?.retries ?? 0) + 1 }) : calls;
    case "webhook.called":
      return calls.update(id, { isAnnounced: true });
    default:
      return calls;
  }
}

/** An edited call is screened again, since its new arguments may need another role. */
function afterEdit(call: Call | undefined, edit: JsonObject | undefined): Partial<Call> & Pick<Call, "phase"> {
  if (!edit) return { phase: "running" };
  return { phase: "screening", edit: { ...call?.edit, ...edit }, edits: (call?.edits ?? 0) + 1 };
}
