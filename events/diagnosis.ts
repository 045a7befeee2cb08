import { z } from "zod";
import { callEvents } from "./call.ts";
import { childEvents } from "./child.ts";
import { AgentDefinition, Healer, ToolDefinition } from "./definitions.ts";
import { Failure } from "./failure.ts";
import { Json, JsonObject } from "./json.ts";
import { Cancelled, Completed, delayEvents, Failed, MessageQueued, Nothing, Policy, runEvents, Trail } from "./run.ts";
import type { Typed } from "./schemas.ts";

/** The work that keeps failing. */
export const Patient = z.discriminatedUnion("type", [
  z.object({ type: z.literal("agent"), definition: AgentDefinition, task: z.string() }),
  z.object({
    type: z.literal("tool"),
    tool: z.string(),
    input: Json,
    tools: z.array(ToolDefinition).describe("Its own, and those that may stand in for it."),
  }),
]);
export type Patient = z.infer<typeof Patient>;

export const Case = z.object({
  patient: Patient,
  error: Failure,
  history: Trail.shape.history,
  healer: Healer,
  mayReplan: z.boolean(),
  timeout: z.number().optional().describe("Milliseconds for each try."),
  policy: Policy,
});
export type Case = z.infer<typeof Case>;

// A model writes this, and reads these descriptions as part of the schema.
export const Finding = z.object({
  finding: z.string().describe("What is going wrong, and the evidence for it."),
  remedy: z.enum(["retry", "switch_model", "switch_tool", "replan", "ask_user", "give_up"]),
  guidance: z
    .string()
    .describe("What the agent or the planner should do differently. For ask_user, what the person should do or say."),
  model: z.string().nullish().describe("For switch_model."),
  tool: z.string().nullish().describe("For switch_tool."),
  input: JsonObject.nullish().describe("All the arguments of the next call, if they should change."),
});
export type Finding = z.infer<typeof Finding>;

export const diagnosisEvents = {
  "diagnosis.started": Case.describe("It takes the place of work that kept failing."),
  "diagnosis.examination.started": Nothing.describe("A model is asked for the cause and a remedy."),
  "diagnosis.made": Finding.extend({ tokens: Trail.shape.tokens }).describe(
    "This is the cause, and the remedy that was chosen.",
  ),
  "diagnosis.advised": z.object({ text: z.string() }).describe("The person who was asked has answered."),
  "diagnosis.try.started": z
    .object({ call: z.string(), tool: z.string().optional() })
    .describe("The work is tried again, with the remedy."),
  "diagnosis.try.completed": Completed.extend({ call: z.string() }).describe("The remedy has worked."),
  "diagnosis.try.failed": Failed.extend({ call: z.string() }).describe("The remedy has not worked."),
  "diagnosis.completed": Completed,
  "diagnosis.failed": Failed,
  "diagnosis.cancelled": Cancelled,
  "message.queued": MessageQueued,
  ...runEvents,
  ...delayEvents,
  ...callEvents,
  ...childEvents,
};

export type DiagnosisEvent = Typed<typeof diagnosisEvents>;
