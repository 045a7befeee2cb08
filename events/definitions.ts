// A run records the definitions that it starts with, and keeps them whatever happens to the files.
import { z } from "zod";
import { Json, JsonObject } from "./json.ts";
import { Thinking } from "./model.ts";
import { Price } from "./price.ts";

export const ToolDefinition = z.object({
  name: z.string(),
  description: z.string(),
  /** A JSON Schema. */
  input: JsonObject,
  repeat: z.enum(["safe", "never"]),
  readOnly: z.boolean(),
  /** Some or all of its calls need approval. */
  mayAsk: z.boolean(),
  /** It can find out whether a lost call happened. */
  hasCheck: z.boolean(),
});
export type ToolDefinition = z.infer<typeof ToolDefinition>;

/** What a plan may name. */
export const PlanRules = z.object({
  tools: z.array(z.string()),
  agents: z.array(z.object({ name: z.string(), tools: z.array(z.string()) })),
  /** The steps that earlier plans finished. */
  finished: z.array(z.string()),
});
export type PlanRules = z.infer<typeof PlanRules>;

/** What a run knows of a model, from the price list and the settings. */
export const ModelFacts = z.object({
  price: Price.nullable().describe("Null if it is unknown."),
  window: z.int().optional().describe("In tokens, input and output together."),
  maxOutput: z.int().optional(),
  flaw: z.string().optional().describe("Why it could not be called when the run began, such as a missing key."),
  toolsAsJson: z.boolean().optional().describe("It has no tool calls of its own."),
});
export type ModelFacts = z.infer<typeof ModelFacts>;

export const AgentDefinition = z.object({
  name: z.string(),
  description: z.string().optional(),
  instructions: z.string(),
  /** The prompt that the instructions were made from. Its version changes with its text, or that of one it extends. */
  prompt: z.object({ name: z.string(), version: z.string() }).optional(),
  /** The instructions for writing notes on a conversation that has outgrown its window. */
  compactor: z.string().optional(),
  /** In the order that they are tried. */
  models: z.array(z.string()),
  facts: z.record(z.string(), ModelFacts).optional(),
  tools: z.array(ToolDefinition),
  limits: z
    .object({ turns: z.int(), time: z.number().optional(), tokens: z.int().optional(), cost: z.number().optional() })
    .describe("`time` is in milliseconds."),
  /** The JSON Schema of its answer. Without one, the answer is text. */
  output: JsonObject.optional(),
  /** What more is asked of the answer: to be a sound plan, or a step's report that does not admit failure. */
  check: z
    .discriminatedUnion("type", [
      z.object({ type: z.literal("plan"), rules: PlanRules }),
      z.object({ type: z.literal("report") }),
    ])
    .optional(),
  temperature: z.number().optional(),
  maxTokens: z.int().optional(),
  thinking: Thinking.optional(),
});
export type AgentDefinition = z.infer<typeof AgentDefinition>;

const step = { id: z.string(), needs: z.array(z.string()) };

export const ToolStep = z.object({ ...step, tool: z.string(), with: JsonObject });
export type ToolStep = z.infer<typeof ToolStep>;

export const AgentStep = z.object({
  ...step,
  agent: z.string(),
  task: z.string(),
  /** Narrows the agent's tools to these. */
  tools: z.array(z.string()).optional(),
});
export type AgentStep = z.infer<typeof AgentStep>;

export type Step = ToolStep | AgentStep;

export const WorkflowDefinition = z.object({
  name: z.string(),
  /** A model wrote it, so its text is never a template. Each task is given the outputs that it needs. */
  isPlan: z.boolean(),
  concurrency: z.int(),
  steps: z.array(z.union([ToolStep, AgentStep])),
  output: Json.optional(),
  tools: z.array(ToolDefinition),
  agents: z.array(AgentDefinition),
});
export type WorkflowDefinition = z.infer<typeof WorkflowDefinition>;

export const DebateDefinition = z.object({
  members: z.object({ solution: AgentDefinition, critic: AgentDefinition, security: AgentDefinition }),
  rounds: z.int(),
});
export type DebateDefinition = z.infer<typeof DebateDefinition>;

export const OrchestratorDefinition = z.object({
  planner: AgentDefinition,
  /** Does the steps that name no agent. Its tools are all that a plan may use. */
  worker: AgentDefinition,
  reporter: AgentDefinition,
  /** The user's own agents, which a plan may give steps to. */
  agents: z.array(AgentDefinition),
  debate: DebateDefinition,
  alwaysDebate: z.boolean(),
  replans: z.int(),
});
export type OrchestratorDefinition = z.infer<typeof OrchestratorDefinition>;
