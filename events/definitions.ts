// A run records the definitions that it starts with, and keeps them whatever happens to the files.
import { z } from "zod";
import { JsonObject } from "./json.ts";
import { Thinking } from "./model.ts";
import { Price } from "./price.ts";

export const ToolDefinition = z.object({
  name: z.string(),
  description: z.string(),
  /** A JSON Schema. */
  input: JsonObject,
  repeat: z.enum(["safe", "never"]),
  readOnly: z.boolean(),
  /** The same arguments again change nothing more, whatever the key. */
  idempotent: z.boolean().optional(),
  /** Some or all of its calls need approval. */
  mayAsk: z.boolean(),
  /** It can find out whether a lost call happened. */
  hasCheck: z.boolean(),
  hasUndo: z.boolean().optional(),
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

export const Until = z.object({
  command: z.string(),
  timeout: z.number().describe("Milliseconds, for the command."),
  rounds: z.int().optional(),
  protect: z.array(z.string()),
  worktree: z.boolean(),
});
export type Until = z.infer<typeof Until>;

/** The prompt that instructions were made from. Its version changes with its text, or that of one it extends. */
export const PromptStamp = z.object({
  name: z.string(),
  version: z.string(),
  trackRecord: z.object({ failure_rate: z.number(), recent_runs: z.int() }).optional().describe("If it reads that."),
});

/** An agent by itself. */
const LoneAgent = z.object({
  name: z.string(),
  description: z.string().optional(),
  instructions: z.string(),
  prompt: PromptStamp.optional(),
  /** The instructions for writing notes on a conversation that has outgrown its window. */
  compactor: z.string().optional(),
  /** In the order that they are tried. */
  models: z.array(z.string()),
  facts: z.record(z.string(), ModelFacts).optional(),
  tools: z.array(ToolDefinition),
  /** The tools that it goes on without while they are down. One that is not in `tools` could not be loaded. */
  optional: z.array(z.string()).optional(),
  /** The agents that it may hand work to. */
  agents: z.array(z.string()).optional(),
  /** The knowledge bases that it may search. */
  knowledge: z.array(z.string()).optional(),
  /** It recalls before its first turn, and stores its answer. Both go by the topic, or else by its task. */
  memory: z.object({ topic: z.string().optional() }).optional(),
  /** It fails rather than wait for a model or for money. */
  isDispensable: z.boolean().optional(),
  until: Until.optional(),
  limits: z.object({
    turns: z.int(),
    time: z.number().optional().describe("Milliseconds."),
    tokens: z.int().optional(),
    cost: z.number().optional(),
    repeats: z.int().optional().describe("Turns in a row that bring nothing new."),
    depth: z.int().optional().describe("Levels of sub-agents below it."),
    width: z.int().optional().describe("Sub-agents at once."),
  }),
  /** The JSON Schema of its answer. Without one, the answer is text. */
  output: JsonObject.optional(),
  /** What more is asked of the answer: to be a sound plan, a report that does not admit failure, or a verdict of its own. */
  check: z
    .discriminatedUnion("type", [
      z.object({ type: z.literal("plan"), rules: PlanRules }),
      z.object({ type: z.literal("report") }),
      z.object({ type: z.literal("verdict") }),
    ])
    .optional(),
  temperature: z.number().optional(),
  maxTokens: z.int().optional(),
  thinking: Thinking.optional(),
});

/** The agent that diagnoses work which keeps failing, and how many remedies it may try on each piece. */
export const Healer = z.object({ agent: LoneAgent, remedies: z.int() });
export type Healer = z.infer<typeof Healer>;

export const AgentDefinition = LoneAgent.extend({
  /** Every agent that it can reach, at any depth. The list is flat, since agents may name each other. */
  team: z.array(LoneAgent).optional(),
  healer: Healer.optional(),
});
export type AgentDefinition = z.infer<typeof AgentDefinition>;

export const DebateDefinition = z.object({
  /** The first makes the proposals. */
  members: z.array(z.object({ name: z.string(), agent: AgentDefinition, hasVeto: z.boolean() })),
  rounds: z.int(),
  quorum: z.int(),
});
export type DebateDefinition = z.infer<typeof DebateDefinition>;
export type Member = DebateDefinition["members"][number];

export const ConversationDefinition = z.object({
  reasoner: AgentDefinition,
  coder: AgentDefinition,
  router: AgentDefinition,
  summariser: AgentDefinition,
});
export type ConversationDefinition = z.infer<typeof ConversationDefinition>;

export const OrchestratorDefinition = z.object({
  planner: AgentDefinition,
  /** Sees every plan first. In a debate it is the member called "security". */
  reviewer: AgentDefinition,
  /** Does the steps that name no agent. Its tools are all that a plan may use. */
  worker: AgentDefinition,
  reporter: AgentDefinition,
  /** With one, the goal and its steps recall earlier work, and are remembered. */
  learner: AgentDefinition.optional(),
  /** The user's own agents, which a plan may give steps to. */
  agents: z.array(AgentDefinition),
  debate: DebateDefinition,
  alwaysDebate: z.boolean(),
  replans: z.int(),
  healer: Healer.optional(),
  /** It writes a plugin when a plan lacks a tool, at `most` so many times. */
  generator: z.object({ agent: AgentDefinition, most: z.int() }).optional(),
});
export type OrchestratorDefinition = z.infer<typeof OrchestratorDefinition>;
