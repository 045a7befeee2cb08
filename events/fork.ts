import { z } from "zod";
import { ModelFacts, PromptStamp } from "./definitions.ts";

/** What a fork changes in its agents. */
export const Recast = z.object({
  models: z.array(z.string()).optional(),
  facts: z.record(z.string(), ModelFacts).optional(),
  /** By agent. */
  instructions: z.record(z.string(), z.object({ instructions: z.string(), prompt: PromptStamp.optional() })).optional(),
});
export type Recast = z.infer<typeof Recast>;

export const CallRule = z
  .enum(["ask", "allow", "repeat"])
  .describe(
    "For calls that change something. With `ask` and `allow`, one that the original made is answered from its " +
      "record, and `ask` has a person approve any other. With `repeat`, all are made for real.",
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
