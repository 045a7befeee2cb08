import { z } from "zod";
import { callEvents } from "./call.ts";
import { childEvents, DiagnosisRequested } from "./child.ts";
import { Json } from "./json.ts";
import { Cancelled, Completed, delayEvents, Failed, MessageQueued, Nothing, Policy, runEvents } from "./run.ts";
import type { Typed } from "./schemas.ts";
import { shared } from "./sharing.ts";
import { WorkflowDefinition } from "./steps.ts";

const step = z.string().describe("A step's id, or `ID[N]` for one item of its `for_each`, from 0.");
const setback = Failed.omit({ output: true }).extend({ step });

export const workflowEvents = {
  "workflow.started": z
    .object({
      workflow: z.string(),
      input: Json,
      definition: shared(WorkflowDefinition),
      policy: Policy,
    })
    .describe("It has begun, with its input and the definition that it keeps."),
  "workflow.step.skipped": z
    .object({ step, because: z.enum(["if", "needs"]) })
    .describe("Its `if` was false, or a step that it needs has failed."),
  "workflow.step.expanded": z
    .object({ step, items: z.array(Json) })
    .describe("A step with `for_each` runs on these items."),
  "workflow.step.joined": z.object({ step }).describe("All its items have ended. Its output is the list of theirs."),
  "workflow.step.started": z
    .object({
      step,
      tool: z.string().optional(),
      agent: z.string().optional(),
      attempt: z.int().optional().describe("From the second."),
      mustAsk: z.string().optional().describe("Why its call needs approval, whatever its tool says."),
    })
    .describe("A step, or one of its items, has begun."),
  "workflow.step.paused": z
    .object({ step, until: z.number(), reason: z.string(), isCooldown: z.boolean().optional() })
    .describe("It sleeps, or waits to be tried again."),
  "workflow.step.woke": z.object({ step }).describe("Its pause is over."),
  "workflow.try.failed": setback.describe("An attempt has failed, and there will be another."),
  "workflow.step.completed": Completed.extend({ step }).describe("A step has ended, with this output."),
  "workflow.step.bypassed": setback.describe("An optional step has failed. Its output is null."),
  "workflow.step.failed": setback.describe("A step has failed for good."),
  "workflow.replan.started": Nothing.describe("An orchestrator takes over what is left."),
  "workflow.completed": Completed,
  "workflow.failed": Failed,
  "workflow.cancelled": Cancelled,
  "diagnosis.requested": DiagnosisRequested,
  "message.queued": MessageQueued,
  ...runEvents,
  ...delayEvents,
  ...callEvents,
  ...childEvents,
};

export type WorkflowEvent = Typed<typeof workflowEvents>;
