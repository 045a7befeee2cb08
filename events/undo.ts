import { z } from "zod";
import { callEvents } from "./call.ts";
import { ToolDefinition } from "./definitions.ts";
import { Failure } from "./failure.ts";
import { Json } from "./json.ts";
import { Cancelled, Completed, Failed, Policy, runEvents, Workspace } from "./run.ts";
import type { Typed } from "./schemas.ts";

/** A finished call that changed something. */
export const Doing = z.object({
  key: z.string().describe("Its idempotency key."),
  tool: z.string(),
  input: Json,
  output: Json,
  workspace: Workspace.optional(),
  obstacle: z.string().optional().describe("Why it cannot be undone."),
});
export type Doing = z.infer<typeof Doing>;

const call = z.string().describe("Its place in `doings`, from 1.");

export const undoEvents = {
  "undo.started": z
    .object({
      run: z.string(),
      doings: z.array(Doing).describe("Newest first."),
      tools: z.array(ToolDefinition),
      policy: Policy,
    })
    .describe("It has begun to take back these calls."),
  "undo.call.started": z.object({ call, tool: z.string() }).describe("A call is being taken back."),
  "undo.call.completed": z.object({ call, key: z.string() }).describe("A call has been taken back."),
  "undo.call.failed": z.object({ call, error: Failure }).describe("A call could not be taken back."),
  "undo.call.skipped": z
    .object({ call, tool: z.string(), reason: z.string() })
    .describe("A call is left as it is, for this reason."),
  "undo.completed": Completed,
  "undo.failed": Failed,
  "undo.cancelled": Cancelled,
  ...runEvents,
  ...callEvents,
};

export type UndoEvent = Typed<typeof undoEvents>;
