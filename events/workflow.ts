import { z } from "zod";
import { WorkflowDefinition } from "./definitions.ts";
import { Json } from "./json.ts";
import { Completed, Failed, Nothing, Policy, runEvents } from "./run.ts";
import type { Typed } from "./schemas.ts";
import { toolCallEvents } from "./tool-call.ts";

const step = z.string();

export const workflowEvents = {
  "workflow.started": z.object({ workflow: z.string(), input: Json, definition: WorkflowDefinition, policy: Policy }),
  "workflow.step.started": z.object({ step, tool: z.string().optional(), agent: z.string().optional() }),
  "workflow.step.completed": z.object({ step, output: Json }),
  "workflow.step.failed": Failed.extend({ step }),
  "workflow.completed": Completed,
  "workflow.failed": Failed,
  "workflow.cancelled": Nothing,
  ...runEvents,
  ...toolCallEvents,
};

export type WorkflowEvent = Typed<typeof workflowEvents>;
