// What an agent's file may hold.
import { z } from "zod";
import { Duration } from "../../events/duration.ts";
import { JsonObject } from "../../events/json.ts";
import { Thinking } from "../../events/model.ts";
import { AgentLimits, Flag, Names, numeric, orInFull, sparse } from "./fields.ts";
import { PromptName } from "./prompts.ts";

const LONGEST_CHECK = 24 * 3_600_000;

const Until = z.strictObject({
  command: z.string().regex(/\S/, "must not be empty").max(30_000).describe("The shell command that must pass."),
  rounds: numeric(z.int().min(1).max(10_000)).optional().describe("The most rounds of work and check."),
  timeout: Duration.refine((time) => time > 0 && time <= LONGEST_CHECK, "must be more than 0, and at most 24h")
    .optional()
    .describe("For the command. The default is 10m."),
  protect: Names.optional().describe(
    "Globs of the files that the agent may not change. The default is the usual test files.",
  ),
  worktree: Flag.optional().describe("Whether it works in a git worktree of its own."),
});

export const AgentFile = sparse(
  z.strictObject({
    description: z.string().optional().describe("What a planner, or an agent that hands it work, is told about it."),
    instructions: z.string().optional().describe("What it is told, as plain text."),
    prompt: PromptName.optional().describe("In place of instructions: a file in prompts/, or a built-in prompt."),
    variables: JsonObject.nullish().describe("Values for the variables that its prompt declares."),
    tools: Names.optional().describe("All that it may call."),
    optional: Names.optional().describe("More tools, which it goes on without while they are down."),
    agents: Names.optional().describe("The agents that it may hand work to."),
    knowledge: Names.optional().describe("The knowledge bases that it may search."),
    memory: Flag.optional().describe(
      "Whether it recalls earlier runs, and keeps its answers and notes for later ones.",
    ),
    until: orInFull("command", Until).optional().describe("It is not done until this command passes."),
    model: Names.optional().describe("PROVIDER/MODEL, or several in failover order, in place of the settings'."),
    limits: sparse(AgentLimits).optional().describe("In place of the settings'."),
    output: JsonObject.optional().describe("A JSON Schema for its answer. Without it, the answer is text."),
    temperature: numeric(z.number().min(0).max(2)).optional().describe("Sent where the model has it."),
    max_tokens: numeric(z.int().min(1)).optional().describe("The most tokens in a reply. The default is 16,000."),
    thinking: Thinking.optional().describe("Sent where the model has it."),
  }),
  ["until"],
);
export type AgentFile = z.output<typeof AgentFile>;
