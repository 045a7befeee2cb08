import { z } from "zod";
import { ModelFacts } from "./definitions.ts";
import { JsonObject } from "./json.ts";

/** New values for fields of an agent's definition: `instructions`, `limits.turns`, `tools.NAME`. Null removes one. */
export type Revision = JsonObject;

/** What a fork changes in its agents. */
export const Recast = z.object({
  models: z.array(z.string()).optional(),
  facts: z.record(z.string(), ModelFacts).optional(),
  /** A revision for each, by name. */
  agents: z.record(z.string(), JsonObject).optional(),
});
export type Recast = z.infer<typeof Recast>;

export const CallRule = z
  .enum(["ask", "allow", "repeat"])
  .describe(
    "For calls that change something. With `ask` and `allow`, one that the original made is answered from its " +
      "record, unless its tool threw, and `ask` has a person approve any other. With `repeat`, all are made for real.",
  );
export type CallRule = z.infer<typeof CallRule>;

/** How a tree came from another. Every stream in it has this in its origin. */
export interface Fork {
  /** The original's root stream, and the number of the event that it was cut at. */
  of: string;
  at: number;
  /** When it was made, in milliseconds since 1970. */
  madeAt: number;
  calls: CallRule;
  recast?: Recast;
}
