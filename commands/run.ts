import { z } from "zod";
import { Json } from "../events/json.ts";
import { Priority } from "../events/run.ts";
import type { Typed } from "../events/schemas.ts";

const MOST_TEXT = 1_000_000;

/** A goal or a task, as a user gives it. */
export const Text = z.string().regex(/\S/, "must not be empty").max(MOST_TEXT, "must be at most a million characters");

const MaxCost = z.number().min(0).max(1_000_000).describe("Dollars, for the run and all its children.");

/** What may be added to the start of any run. */
export const startOptions = {
  model: z
    .union([z.string(), z.array(z.string())], "must be PROVIDER/MODEL, or a list of them")
    .optional()
    .describe("`PROVIDER/MODEL`, in place of the settings' and the agents' own."),
  allow: z
    .array(z.string())
    .optional()
    .describe("Shell commands that need no approval, besides those in the settings."),
  maxCost: MaxCost.optional(),
  priority: Priority.optional().describe("Its share of a provider that is at its limits."),
  subject: z.string().min(1).max(200).optional().describe("Whose data the run holds."),
};

export const cancelCommands = { "run.cancel": z.strictObject({}).describe("Stops a run and its children.") };

export const fundCommands = {
  "run.fund": z
    .strictObject({ maxCost: MaxCost })
    .describe("Changes a run's cap, or those of its children if only they have been reached."),
};

const request = z.string().optional().describe("It may be left out when the run is waiting on only one.");

/** A person's answers to a run's requests. */
export const answerCommands = {
  "run.approve": z
    .strictObject({ request, always: z.boolean().optional() })
    .describe("Lets a tool call go ahead. `always` covers calls like it for the rest of the run."),
  "run.deny": z.strictObject({ request, reason: Text.optional() }).describe("Turns a tool call down."),
  "run.resolve": z
    .strictObject({ request, as: z.enum(["done", "retry", "failed"]), output: Json.optional() })
    .describe("Says how a call with an unknown outcome turned out."),
};

export type Answer = Typed<typeof answerCommands>;

export const CANCEL = { type: "run.cancel", data: {} };
