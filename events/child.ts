import { z } from "zod";
import { Failure } from "./failure.ts";
import { Trail } from "./run.ts";
import type { Typed } from "./schemas.ts";

const call = z.string().describe("The step or the call that the child works on.");

/** What can befall a run's child before it ends. */
export const childEvents = {
  "child.overdue": z.object({ call }).describe("Its time is up, and it has been told to stop."),
  "child.told": z
    .object({ isTooLate: z.boolean().optional().describe("The child had ended."), call })
    .describe("The next of the user's messages has been passed on to it."),
};

export type ChildEvent = Typed<typeof childEvents>;

export const DiagnosisRequested = z
  .object({ call, error: Failure, trail: Trail.optional() })
  .describe("The work keeps failing, and a diagnosis takes it over.");
