import { z } from "zod";
import type { Cap, Shortfall } from "../events/budget.ts";
import { JsonObject } from "../events/json.ts";
import { Message, type Reply, Thinking } from "../events/model.ts";
import type { Price } from "../events/price.ts";
import type { Priority } from "../events/run.ts";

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

/** How much a schema may grow when its references are written out. A call reserves its cost for no more. */
export const SCHEMA_GROWTH = 4;

/** What an agent asks of a provider. */
export interface ModelCall {
  request: ModelRequest;
  /** Of input: an estimate, and a safe upper bound. */
  tokens: { likely: number; most: number };
  price: Price | null;
  caps: Cap[];
  priority: Priority;
  /** A lowered output limit has cut one reply short already, so it must have the whole of it. */
  insists: boolean;
  isUnderway: boolean;
  hasWebhook?: boolean;
}

export type ModelAnswer = Reply | { shortfall: Shortfall };

export type ModelFailureCode =
  | "auth"
  | "rate_limit"
  | "quota"
  | "overload"
  | "overflow"
  | "bad_request"
  /** The server could not be reached, or its stream broke or ended early. */
  | "connection"
  /** It was silent for too long, before its reply or in the middle. */
  | "timeout"
  | "cancelled";
