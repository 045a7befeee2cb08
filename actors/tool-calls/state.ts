import type { ToolDefinition } from "../../events/definitions.ts";
import type { Failure } from "../../events/failure.ts";
import type { Json } from "../../events/json.ts";
import type { Policy } from "../../events/run.ts";
import type { Typed } from "../../events/schemas.ts";
import type { toolCallEvents } from "../../events/tool-call.ts";
import type { Table } from "../table.ts";

export type ToolCallEvent = Typed<typeof toolCallEvents>;

/**
 * One call that has no result yet.
 *
 *     screening → asking → running → checking → unknown
 *
 * Only a tool that may need approval starts at `screening`, and only a lost call goes past `running`.
 */
export interface ToolCall {
  tool: ToolDefinition;
  phase: "screening" | "asking" | "running" | "checking" | "unknown";
  approved: boolean;
  /** An earlier step made this very call, so a person must say whether to make it again. */
  isRepeat: boolean;
  /** How often a person has had it tried again. */
  retries: number;
  /** The open request to a person, while `asking` or `unknown`. */
  request?: string;
  scope?: string;
}

/** What an agent or a workflow brings to its tool calls: their arguments, and its own events for their results. */
export interface Caller<Event> {
  calls: Table<ToolCall>;
  policy: Policy;
  inputOf(call: string): Json;
  completed(call: string, output: Json): Event;
  failed(call: string, error: Failure): Event;
}

export function newCall(tool: ToolDefinition, isRepeat = false): ToolCall {
  return { tool, phase: tool.mayAsk || isRepeat ? "screening" : "running", approved: false, isRepeat, retries: 0 };
}

/** Events that end a call change nothing here: the caller's own result event follows, and removes it. */
export function foldCall(calls: Table<ToolCall>, { type, data }: ToolCallEvent): Table<ToolCall> {
  switch (type) {
    case "approval.waived":
      return calls.update(data.call, { phase: "running", approved: data.approved });
    case "approval.requested":
      return calls.update(data.call, { phase: "asking", request: data.request, scope: data.scope });
    case "approval.granted":
      return calls.update(data.call, { phase: "running", approved: true, request: undefined });
    case "outcome.lost":
      return calls.update(data.call, { phase: "checking" });
    case "outcome.unknown":
      return calls.update(data.call, { phase: "unknown", request: data.request });
    case "outcome.resolved": {
      const retries = (calls.get(data.call)?.retries ?? 0) + 1;
      return data.as === "retry" ? calls.update(data.call, { phase: "running", retries, request: undefined }) : calls;
    }
    default:
      return calls;
  }
}
