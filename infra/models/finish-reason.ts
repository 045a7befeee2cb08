import type { Usage } from "../../events/model.ts";
import type { Ending } from "./streaming-client.ts";

const COMPLETE = ["stop", "tool_calls", "function_call", "eos", "eos_token"];

/** What a `finish_reason` of chat completions means. One that is not known is never taken for success. */
export function endingOf(reason: string | undefined, usage: Usage): Ending | undefined {
  if (!reason || reason === "error") return undefined;
  if (reason === "content_filter") return { stop: "refused", reason, usage };

  return { stop: COMPLETE.includes(reason) ? "complete" : "truncated", reason, usage };
}
