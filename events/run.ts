import { z } from "zod";
import { Cap } from "./budget.ts";
import { Failure } from "./failure.ts";
import { Json } from "./json.ts";

/** The kinds of actor that are runs. They share one set of ids. */
export const RUN_KINDS: readonly string[] = [
  "agent",
  "workflow",
  "debate",
  "orchestrator",
  "conversation",
  "diagnosis",
  "undo",
];

/** A call that changed something, and would change more if it were made again. */
export const Deed = z.object({
  tool: z.string(),
  input: z.string().describe("The start of its arguments, as JSON."),
  print: z.int().describe("A hash of all of them."),
});
export type Deed = z.infer<typeof Deed>;

export const Priority = z.enum(["low", "normal", "high"]);
export type Priority = z.infer<typeof Priority>;

export const Workspace = z.object({
  dir: z.string().optional().describe("A worktree, from the project's folder."),
  protect: z.array(z.string()).describe("Globs of the files that may not be changed."),
});
export type Workspace = z.infer<typeof Workspace>;

/** What holds for a run and all its children. */
export const Policy = z.object({
  /** The caps of this run and those above it, as they were at the start. */
  caps: z.array(Cap).optional(),
  priority: Priority.optional(),
  /** Shell commands that need no approval. */
  allow: z.array(z.string()),
  /** Earlier work has been paid for, so a provider's trouble is waited out and does not end the run. */
  isUnderway: z.boolean().optional(),
  /**
   * Calls that earlier tries made. One that is not safe to repeat is not made again unasked. With this list,
   * even an empty one, there may be another try, so a run reports its own deeds as it ends.
   */
  deeds: z.array(Deed).optional(),
  workspace: Workspace.optional(),
  /** What the user had said to the runs above, by the time that this one began. */
  messages: z.array(z.string()).optional(),
  /** The webhook is told of each wait for a person. */
  hasWebhook: z.boolean().optional(),
});
export type Policy = z.infer<typeof Policy>;

/** What a child leaves its parent besides a result. */
export const Trail = z.object({
  agent: z.string().optional(),
  startedAt: z.number().optional(),
  tokens: z.number().optional(),
  waited: z.number().optional().describe("Milliseconds spent waiting for people."),
  deeds: z.array(Deed).optional(),
  findings: z.array(z.string()).optional().describe("What diagnoses made of its failures."),
  history: z.array(z.string()).optional().describe("The last lines of a conversation that failed."),
});
export type Trail = z.infer<typeof Trail>;

/** How a run ended: the output of its machine, which its parent receives. */
export const Ending = z.object({
  status: z.enum(["completed", "failed", "rejected", "cancelled"]),
  output: Json,
  error: Failure.optional(),
  trail: Trail.optional(),
});
export type Ending = z.infer<typeof Ending>;

/** A run's final states bear the names of its endings, so this reads a status or a statechart's value. */
export function isEnding(value: unknown): value is Ending["status"] {
  return Ending.shape.status.options.some((status) => status === value);
}

const trail = Trail.optional();

export const Completed = z.object({ output: Json, trail }).describe("It has ended, with this result.");
export const Failed = z
  .object({ error: Failure, output: Json.optional(), trail })
  .describe("It has failed. Any `output` is what had been done by then.");
export const Cancelled = z.object({ trail }).describe("It was cancelled, and all its work has stopped.");
export const Nothing = z.object({});

export const MessageQueued = z
  .object({ text: z.string(), by: z.string().optional() })
  .describe("The user has said something, which a model will see at its next turn.");

export const delayEvents = {
  "fork.delayed": z
    .object({ milliseconds: z.number() })
    .describe("It goes on in a fork, so many milliseconds later. They count toward no limit, timeout or expiry."),
};

export const runEvents = {
  "cancel.requested": z
    .object({ isOverdue: z.boolean().optional().describe("Its parent's timeout is the cause.") })
    .describe("The run is stopping, and has not ended yet."),
};
