// A workflow as a run keeps it. Times are in milliseconds.
import { z } from "zod";
import { AgentDefinition, DebateDefinition, Healer, OrchestratorDefinition, ToolDefinition } from "./definitions.ts";
import { Json, JsonObject } from "./json.ts";

const step = {
  id: z.string(),
  needs: z.array(z.string()),
  if: z.string().optional(),
  forEach: Json.optional(),
  retry: z.object({ times: z.int(), wait: z.number() }).optional(),
  timeout: z.number().optional(),
  isOptional: z.boolean().optional(),
  /** Whether its failure is diagnosed. By default, only an agent's is, when it is stuck or has failed before. */
  diagnose: z.boolean().optional(),
};

export const Step = z.union([
  z.object({ ...step, tool: z.string(), with: JsonObject }),
  z.object({
    ...step,
    agent: z.string(),
    task: z.string(),
    /** Narrows the tools of the agent, and of all below it, to these. */
    tools: z.array(z.string()).optional(),
    /** What the agent recalls by, and stores its result under. */
    topic: z.string().optional(),
  }),
  z.object({ ...step, workflow: z.string(), with: JsonObject }),
  z.object({ ...step, approval: z.string(), with: JsonObject, role: z.string().optional() }),
  z.object({ ...step, sleep: z.string() }),
  z.object({ ...step, debate: z.string(), options: Json.optional(), panel: DebateDefinition }),
]);
export type Step = z.infer<typeof Step>;

export type StepOf<Kind extends string> = Extract<Step, Record<Kind, string>>;

/** A workflow by itself. */
const LoneWorkflow = z.object({
  name: z.string(),
  description: z.string().optional(),
  /** A model wrote it, so its text is never a template. Each task is given the outputs that it needs. */
  isPlan: z.boolean(),
  /** The JSON Schema of its input. */
  input: JsonObject.optional(),
  concurrency: z.int(),
  onFailure: z.enum(["stop", "continue", "replan"]),
  steps: z.array(Step),
  output: Json.optional(),
  tools: z.array(ToolDefinition),
  agents: z.array(AgentDefinition),
  healer: Healer.optional(),
  replanner: OrchestratorDefinition.optional(),
});

export const WorkflowDefinition = LoneWorkflow.extend({
  /** Every workflow that it runs, at any depth. */
  workflows: z.array(LoneWorkflow).optional(),
});
export type WorkflowDefinition = z.infer<typeof WorkflowDefinition>;
