import { z } from "zod";
import { Json, JsonObject } from "../events/json.ts";
import { Priority } from "../events/run.ts";
import type { Typed } from "../events/schemas.ts";
import { RELEASES } from "./letter.ts";

const MOST_TEXT = 1_000_000;

/** A goal or a task, as a user gives it. */
export const Text = z.string().regex(/\S/, "must not be empty").max(MOST_TEXT, "must be at most a million characters");

export const MaxCost = z.number().min(0).max(1_000_000).describe("Dollars, for the run and all its children.");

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

/** What a person says to a run: an answer to one of its requests, or a message. */
export const answerCommands = {
  "run.approve": z
    .strictObject({
      request,
      always: z.boolean().optional(),
      edit: JsonObject.optional().describe("Fields that replace those of the input."),
    })
    .describe("Lets a call or a step go ahead. `always` covers calls like it for the rest of the run."),
  "run.deny": z.strictObject({ request, reason: Text.optional() }).describe("Turns a call or a step down."),
  "run.resolve": z
    .strictObject({
      request,
      as: z.enum(["done", "retry", "failed"]).describe("It happened, is to be made again, or did not happen."),
      output: Json.optional().describe("Its result, if it is done."),
    })
    .describe("Says how a call with an unknown outcome turned out."),
  "run.say": z
    .strictObject({ request, text: Text })
    .describe("Answers a run's question. If it has none, its agents see the text at their next turn."),
};

/** Who sent a command. The door adds it, so nobody can name their own roles. */
const signature = { by: z.object({ name: z.string(), roles: z.array(z.string()) }).optional() };

/** The same, as they reach an actor. */
export const signedCommands = {
  "run.approve": answerCommands["run.approve"].extend(signature),
  "run.deny": answerCommands["run.deny"].extend(signature),
  "run.resolve": answerCommands["run.resolve"].extend(signature),
  "run.say": answerCommands["run.say"].extend(signature),
};

export type Answer = Typed<typeof signedCommands>;

export const undoingCommands = {
  "run.undo": z
    .strictObject({})
    .describe("Starts a run that takes back the calls of one that has ended, newest first. The receipt names it."),
};

export const releaseCommands = {
  "run.release": z
    .strictObject({
      how: z
        .enum(RELEASES)
        .default("retry")
        .describe("`retry` on today's code, `reconcile` work that has not begun with it, or `abandon` the run."),
    })
    .describe("Ends the quarantines of a run, or of any other actor as `KIND:ID`."),
};

/** Only a fork sends it, to its own runs. */
export const delayCommands = { "run.delay": z.object({ milliseconds: z.number() }) };

export const CANCEL = { type: "run.cancel", data: {} };
