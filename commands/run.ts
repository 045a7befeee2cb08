import { z } from "zod";
import { Json } from "../events/json.ts";
import type { Typed } from "../events/schemas.ts";

const MOST_TEXT = 1_000_000;

/** A goal or a task, as a user gives it. */
export const Text = z.string().regex(/\S/, "must not be empty").max(MOST_TEXT, "must be at most a million characters");

/** What may be added to the start of any run. */
export const startOptions = {
  /** `PROVIDER/MODEL`, in place of the settings' and the agents' own. */
  model: z.union([z.string(), z.array(z.string())], "must be PROVIDER/MODEL, or a list of them").optional(),
  /** Shell commands that need no approval, besides those in the settings. */
  allow: z.array(z.string()).optional(),
  /** Whose data the run holds. */
  subject: z.string().min(1).max(200).optional(),
};

export const cancelCommands = { "run.cancel": z.strictObject({}) };

/** It may be left out when the run is waiting on only one. */
const request = z.string().optional();

/** A person's answers to a run's requests. */
export const answerCommands = {
  "run.approve": z.strictObject({ request, always: z.boolean().optional() }),
  "run.deny": z.strictObject({ request, reason: Text.optional() }),
  "run.resolve": z.strictObject({ request, as: z.enum(["done", "retry", "failed"]), output: Json.optional() }),
};

export type Answer = Typed<typeof answerCommands>;

export const CANCEL = { type: "run.cancel", data: {} };
