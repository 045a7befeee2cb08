import { z } from "zod";
import { Json, JsonObject } from "./json.ts";

/** An opaque value that must go back, unchanged and on the same part, to the model that made it. */
const signature = z.string().optional();

export const TextPart = z.object({ type: z.literal("text"), text: z.string(), signature });

export const ThinkingPart = z.object({
  type: z.literal("thinking"),
  text: z.string(),
  signature,
  /** The provider hid the text, and `signature` holds its encrypted form. */
  redacted: z.boolean().optional(),
});

export const CallPart = z.object({
  type: z.literal("call"),
  /** The provider's own id, if it sent one. Results are matched to calls by order, never by id. */
  id: z.string().optional(),
  tool: z.string(),
  input: JsonObject,
  /** The arguments as sent, when they were not a JSON object. `input` is then empty. */
  malformed: z.string().optional(),
  signature,
});
export type CallPart = z.infer<typeof CallPart>;

export const Part = z.discriminatedUnion("type", [TextPart, ThinkingPart, CallPart]);
export type Part = z.infer<typeof Part>;

export const Usage = z.object({
  input: z.number().describe("All tokens read, cached ones included."),
  output: z.number().describe("All tokens written, thinking included."),
  cacheRead: z.number().optional(),
  cacheWrite: z.number().optional(),
  thinking: z.number().optional(),
});
export type Usage = z.infer<typeof Usage>;

export const Reply = z.object({
  /** `PROVIDER/MODEL`, as it was asked for. */
  model: z.string(),
  parts: z.array(Part),
  stop: z.enum(["complete", "truncated", "refused"]).describe("Only a complete reply may run tools."),
  reason: z.string().optional().describe("The provider's own word for why it stopped, or its reason for refusing."),
  usage: Usage,
  cost: z.number().nullable().describe("Dollars, or null when the model's price is unknown."),
  isRationed: z.boolean().optional().describe("Its output limit was lowered to fit the budget."),
  isCached: z.boolean().optional().describe("It came from the response cache, and cost nothing."),
});
export type Reply = z.infer<typeof Reply>;

export const Image = z.object({
  type: z.enum(["image/png", "image/jpeg", "image/gif", "image/webp"]),
  data: z.string().describe("Base64."),
});
export type Image = z.infer<typeof Image>;

export const ToolResult = z.object({ output: Json, failed: z.boolean() });
export type ToolResult = z.infer<typeof ToolResult>;

/**
 * One neutral transcript for every provider. It starts with a user message. An assistant message with
 * calls is followed by one `tool` message, whose results answer those calls in order.
 */
export const Message = z.discriminatedUnion("role", [
  z.object({ role: z.literal("user"), text: z.string(), images: z.array(Image).optional() }),
  z.object({ role: z.literal("assistant"), model: z.string(), parts: z.array(Part) }),
  z.object({ role: z.literal("tool"), results: z.array(ToolResult) }),
]);
export type Message = z.infer<typeof Message>;

export const Capabilities = z.object({
  streaming: z.boolean(),
  thinking: z.boolean(),
  parallelTools: z.boolean(),
  /** The provider can hold a reply to a JSON Schema. */
  structuredOutput: z.boolean(),
  /** It can do so in a request that also offers tools. */
  structuredOutputWithTools: z.boolean(),
  temperature: z.boolean(),
});
export type Capabilities = z.infer<typeof Capabilities>;

export const Thinking = z.enum(["low", "medium", "high"]);

export function textOf(parts: readonly Part[]): string {
  return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}

export function callsOf(parts: readonly Part[]): CallPart[] {
  return parts.filter((part) => part.type === "call");
}

/** A model's own name may hold slashes, as in `ollama/library/qwen3`. */
export function splitModel(model: string): { provider: string; name: string } {
  const [provider = "", ...name] = model.split("/");
  return { provider, name: name.join("/") };
}
