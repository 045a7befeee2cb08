import { z } from "zod";
import { Cap } from "./budget.ts";
import { Failure } from "./failure.ts";
import { Json } from "./json.ts";

/** The kinds of actor that are runs. They share one set of ids. */
export const RUN_KINDS: readonly string[] = ["agent", "workflow", "debate", "orchestrator"];

/** A call that changed something. */
export const Deed = z.object({ tool: z.string(), input: Json });
export type Deed = z.infer<typeof Deed>;

export const Priority = z.enum(["low", "normal", "high"]);
export type Priority = z.infer<typeof Priority>;

/** What holds for a run and all its children. */
export const Policy = z.object({
  /** The caps of this run and those above it, as they were at the start. */
  caps: z.array(Cap).optional(),
  priority: Priority.optional(),
  /** Shell commands that need no approval. */
  allow: z.array(z.string()),
  /** Earlier work has been paid for, so a provider's trouble is waited out and does not end the run. */
  isUnderway: z.boolean().optional(),
  /** Calls that steps made before they failed. One that is not safe to repeat is not made again unasked. */
  deeds: z.array(Deed).optional(),
});
export type Policy = z.infer<typeof Policy>;

/** How a run ended: the output of its machine, which its parent receives. */
export const Ending = z.object({
  status: z.enum(["completed", "failed", "rejected", "cancelled"]),
  output: Json,
  error: Failure.optional(),
});
export type Ending = z.infer<typeof Ending>;

/** A run's final states bear the names of its endings, so this reads a status or a statechart's value. */
export function isEnding(value: unknown): value is Ending["status"] {
  return Ending.shape.status.options.some((status) => status === value);
}

export const Completed = z.object({ output: Json }).describe("The run has ended, with this result.");
/** `output` is what had been done by then, which only the runs of a plan give. */
export const Failed = z.object({ error: Failure, output: Json.optional() });
export const Nothing = z.object({});

export const runEvents = { "cancel.requested": Nothing.describe("The run is stopping, and has not ended yet.") };
