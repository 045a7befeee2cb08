import { z } from "zod";
import { CallRule } from "../events/fork.ts";
import { Json } from "../events/json.ts";
import { startOptions, Text } from "./run.ts";

export const ForkRequest = z
  .strictObject({
    at: z
      .int()
      .min(1)
      .optional()
      .describe(
        "The number of the last event that the fork shares with the original. For a run that failed or was " +
          "rejected, the default is the last from which the cause of that can go differently.",
      ),
    id: z.string().optional().describe("The fork's."),
    model: startOptions.model,
    prompt: z.string().optional().describe("The name of a prompt, in place of an agent's instructions."),
    instructions: Text.optional(),
    agent: z
      .string()
      .optional()
      .describe(
        "The agent that changes. Without `prompt` or `instructions`, it takes its definition from today's files. " +
          "The default is the agent of that event, or the one that failed.",
      ),
    message: Text.optional().describe("In place of that event's, if it is the user's. Otherwise it is added."),
    result: Json.optional().describe("In place of the result that that event records."),
    calls: CallRule.default("ask"),
    maxCost: startOptions.maxCost,
  })
  .refine(({ prompt, instructions }) => !(prompt && instructions), 'cannot have both "prompt" and "instructions"')
  .describe("Starts a run that shares the beginning of another, and goes its own way. The receipt names it.");
export type ForkRequest = z.output<typeof ForkRequest>;

/** The `answer` in its receipt. */
export const Forked = z.object({
  id: z.string(),
  at: z.int(),
  notes: z.array(z.string()).describe("What was chosen for the asker, and what the fork cannot take from the files."),
});

export const forkCommands = { "run.fork": ForkRequest };

/** The failure of a fork's call that must be approved first, and what an answer of "always" to that covers. */
export const UNRECORDED = "unrecorded";
export const UNRECORDED_SCOPE = "calls that the original did not make";
