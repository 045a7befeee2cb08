import { type ToolRequest, toolSubject } from "../../commands/tool.ts";
import type { Json } from "../../events/json.ts";
import type { CallEffect } from "../effects.ts";

/**
 * The fields of a call effect that runs a tool, for a user's own actor. Nobody is asked, so a call that needs
 * approval fails. It runs at most once, unless the effect is then marked `repeat: "safe"`.
 */
export function callTool(
  tool: string,
  input: Json,
): Pick<CallEffect<unknown, unknown>, "type" | "to" | "input" | "essence" | "repeat"> {
  const request: ToolRequest = { tool, action: "run", input, approved: false, allow: [] };
  return { type: "call", to: toolSubject(tool), input: () => request, essence: () => input, repeat: "never" };
}
