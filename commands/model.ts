import { z } from "zod";
import { JsonObject } from "../events/json.ts";
import { Message, Thinking } from "../events/model.ts";

export const ToolOffer = z.object({ name: z.string(), description: z.string(), input: JsonObject });
export type ToolOffer = z.infer<typeof ToolOffer>;

/** One call to a model. It is a pure function of the caller's history, and is never logged. */
export const ModelRequest = z.object({
  /** `PROVIDER/MODEL`. */
  model: z.string(),
  /** The name of the agent that asks. */
  agent: z.string(),
  instructions: z.string(),
  messages: z.array(Message),
  tools: z.array(ToolOffer),
  /** The JSON Schema that the final reply must fit. */
  output: JsonObject.optional(),
  temperature: z.number().optional(),
  maxTokens: z.int().optional(),
  thinking: Thinking.optional(),
  /** The model has no tool calls of its own, so they are asked for, and read, as JSON. */
  toolsAsJson: z.boolean().optional(),
  /** The same for each request of one conversation. Without it, no prompt is cached. */
  conversation: z.string().optional(),
  /** How many replies the agent has had, those that were compacted away included. */
  replies: z.int().optional(),
});
export type ModelRequest = z.infer<typeof ModelRequest>;

export type ModelFailureCode =
  | "auth"
  | "rate_limit"
  | "quota"
  | "overload"
  | "overflow"
  | "bad_request"
  /** The server could not be reached, or its stream broke or ended early. */
  | "connection"
  | "cancelled";
