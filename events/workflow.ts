import { z } from "zod";
import { WorkflowDefinition } from "./definitions.ts";
import { Failure } from "./failure.ts";
import { Json } from "./json.ts";
import { Completed, Failed, Nothing, Policy, runEvents } from "./run.ts";
import type { Typed } from "./schemas.ts";
import { toolCallEvents } from "./tool-call.ts";

const step = z.string();

export const workflowEvents = {
  "workflow.started": z.object({
    workflow: z.string(),
    input: Json,
    definition: WorkflowDefinition,
    policy: Policy,
  }),
  "workflow.step.started": z.object({ step, tool: z.string().optional(), agent: z.string().optional() }),
  "workflow.step.completed": z.object({ step, output: Json }),
  "workflow.step.failed": z.object({ step, error: Failure }),
  "workflow.completed": Completed,
  /** A plan that fails gives the outputs of its finished steps, so that the next one can build on them. */
  "workflow.failed": Failed.extend({ output: Json.optional() }),
  "workflow.cancelled": Nothing,
  ...runEvents,
  ...toolCallEvents,
};

export type WorkflowEvent = Typed<typeof workflowEvents>;
