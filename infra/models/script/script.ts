import { z } from "zod";
import type { ModelFailureCode } from "../../../commands/model.ts";
import { Duration } from "../../../events/duration.ts";
import { Json, JsonObject } from "../../../events/json.ts";

const CODES = [
  "auth",
  "rate_limit",
  "quota",
  "overload",
  "overflow",
  "bad_request",
  "connection",
] as const satisfies ModelFailureCode[];

const FullTurn = z
  .strictObject({
    text: z.string().optional(),
    thinking: z.string().optional(),
    /** A value that is sent as the reply's text. */
    json: Json.optional(),
    calls: z.array(z.strictObject({ tool: z.string(), input: JsonObject.optional() })).optional(),
    stop: z.enum(["truncated", "refused"]).optional(),
    error: z.strictObject({ code: z.enum(CODES), message: z.string() }).optional(),
    delay: Duration.optional(),
  })
  .refine((turn) => turn.text === undefined || turn.json === undefined, 'must have "text" or "json", not both');

/** Not a union, which would report a misspelt key as "invalid input". */
const Turn = z.preprocess((turn) => (typeof turn === "string" ? { text: turn } : turn), FullTurn);
export type Turn = z.infer<typeof Turn>;

export const Script = z.strictObject({
  /** The tokens that each reply claims, for trying out a cost cap. */
  usage: z.strictObject({ input: z.int().min(0), output: z.int().min(0) }).optional(),
  replies: z.array(
    z.strictObject({
      agent: z.string().optional(),
      /** Text that the first user message must contain. */
      when: z.string().optional(),
      turns: z.array(Turn),
    }),
  ),
});
export type Script = z.infer<typeof Script>;
