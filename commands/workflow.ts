import { z } from "zod";
import { Json } from "../events/json.ts";
import type { Typed } from "../events/schemas.ts";
import type { WorkflowDefinition } from "../events/steps.ts";
import { workflowEvents } from "../events/workflow.ts";
import { cancelCommands, delayCommands, signedCommands, startOptions } from "./run.ts";

/** `workflow.start` as anyone may send it. With the project's definitions added, it becomes `workflow.launch`. */
export const StartWorkflow = z
  .strictObject({ workflow: z.string(), input: Json.default({}), ...startOptions })
  .describe("Starts a run of one of the project's workflows.");

export const workflowCommands = {
  // A definition can be large, and is checked anyway as part of the event.
  "workflow.launch": workflowEvents["workflow.started"].extend({ definition: z.custom<WorkflowDefinition>() }),
  ...cancelCommands,
  ...delayCommands,
  ...signedCommands,
};

export type WorkflowCommand = Typed<typeof workflowCommands>;
