import { z } from "zod";
import { READ_RESULT } from "../../actors/agent/paging.ts";
import { ASK_USER } from "../../actors/calls/requests.ts";
import { validatorOf } from "../../actors/schemas/validator.ts";
import { Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import { type Flaw, parsed } from "../../commands/validation.ts";
import type { AgentDefinition, ToolDefinition } from "../../events/definitions.ts";
import { Duration } from "../../events/duration.ts";
import { messageOf } from "../../events/failure.ts";
import { JsonObject } from "../../events/json.ts";
import { Thinking } from "../../events/model.ts";
import type { DraftAgent } from "../prompts/prompt.ts";
import { valuesFlaw } from "../prompts/variables.ts";
import { defaultProtected } from "../tools/builtin/until/default-protected.ts";
import { AgentLimits, Flag, modelsIn, Names, numeric, orInFull } from "./fields.ts";
import { PromptName, type Prompts } from "./prompts.ts";
import type { Registry } from "./registry.ts";
import type { Settings } from "./settings.ts";
import type { Source } from "./source.ts";
import { parseYaml, problemIn } from "./yaml.ts";

const CHECK_TIMEOUT = 10 * 60_000;
const LONGEST_CHECK = 24 * 3_600_000;

const Until = z.strictObject({
  command: z.string().regex(/\S/, "must not be empty").max(30_000),
  rounds: numeric(z.int().min(1).max(10_000)).optional(),
  timeout: Duration.refine(
    (time) => time > 0 && time <= LONGEST_CHECK,
    "must be more than 0, and at most 24h",
  ).optional(),
  protect: Names.optional(),
  worktree: Flag.optional(),
});

const AgentFile = z.strictObject({
  description: z.string().optional(),
  instructions: z.string().optional(),
  /** The name of a file in prompts/, or of a built-in prompt. */
  prompt: PromptName.optional(),
  /** Values for the variables that its prompt declares. */
  variables: JsonObject.nullish(),
  tools: Names.optional(),
  /** More tools, which it goes on without while they are down. */
  optional: Names.optional(),
  /** The agents that it may hand work to. */
  agents: Names.optional(),
  until: orInFull("command", Until).optional(),
  model: Names.optional(),
  limits: AgentLimits.optional(),
  output: JsonObject.optional(),
  temperature: numeric(z.number().min(0).max(2)).optional(),
  max_tokens: numeric(z.int().min(1)).optional(),
  thinking: Thinking.optional(),
});
type AgentFile = z.output<typeof AgentFile>;

/** The keys of an agent's file, with its name. `output` may also be a zod schema. */
export type AgentOptions = Omit<z.input<typeof AgentFile>, "output"> & {
  name: string;
  output?: JsonObject | z.ZodType;
};

export interface Agent {
  readonly defines: "agent";
  readonly name: string;
  readonly fields: AgentFile;
}

export interface Surroundings {
  prompts: Prompts;
  settings: Settings;
  tools: Registry<ToolDefinition>;
  /** Known before any is read, since agents may name each other. */
  agentNames: readonly string[];
}

export function defineAgent({ name, output, ...rest }: AgentOptions): Agent {
  if (typeof name !== "string" || name === "") throw new Problem("invalid", 'an agent needs a "name".');

  const options = { ...rest, output: output instanceof z.ZodType ? z.toJSONSchema(output, { io: "input" }) : output };
  return { defines: "agent", name, fields: parsed(AgentFile, options, `agent "${name}"`) };
}

export function agentFromCode({ name, fields }: Agent, origin: string, around: Surroundings): DraftAgent {
  const flaw = flawOf(fields, around);
  if (flaw) throw new Problem("invalid", `${origin}: agent "${name}": ${flaw.message}`);
  return definitionOf(name, fields, around);
}

export function agentFromFile(name: string, source: Source, around: Surroundings): DraftAgent {
  const fields = parseYaml(source, AgentFile);

  const flaw = flawOf(fields, around);
  if (flaw) throw problemIn(source, flaw);
  return definitionOf(name, fields, around);
}

function flawOf(fields: AgentFile, around: Surroundings): Flaw | undefined {
  const { instructions, prompt, tools = [], optional = [], agents = [], output } = fields;

  if ((instructions === undefined) === (prompt === undefined)) {
    return { path: ["prompt"], message: 'an agent needs either "instructions" or "prompt".' };
  }

  const unknown = tools.findIndex((tool) => !around.tools.has(tool));
  if (unknown >= 0) return { path: ["tools", unknown], message: around.tools.missing(tools[unknown] ?? "").message };

  const teamFlaw = agents.map((name, index) => memberFlaw(name, index, [...tools, ...optional], around)).find(Boolean);
  if (teamFlaw) return teamFlaw;

  try {
    if (output) validatorOf(output);
  } catch (error) {
    return { path: ["output"], message: `"output" is not a JSON Schema that can be checked: ${messageOf(error)}.` };
  }

  return promptFlaw(fields, around.prompts);
}

/** A sub-agent is offered to the model as a tool of its name. */
function memberFlaw(name: string, index: number, tools: string[], { agentNames }: Surroundings): Flaw | undefined {
  const path = ["agents", index];

  if (!agentNames.includes(name)) return { path, message: `there is no agent "${name}".${suggest(name, agentNames)}` };
  if (![...tools, ASK_USER.name, READ_RESULT.name].includes(name)) return undefined;
  return { path, message: `"${name}" is the name of both an agent and a tool. Rename the agent.` };
}

function promptFlaw({ prompt: name, variables }: AgentFile, prompts: Prompts): Flaw | undefined {
  if (name !== undefined && !prompts.has(name)) return { path: ["prompt"], message: prompts.missing(name).message };

  const prompt = name === undefined ? undefined : prompts.get(name);
  if (prompt && !prompt.isPlain) return valuesFlaw(prompt.variables, variables ?? {}, prompt.name);
  if (Object.keys(variables ?? {}).length === 0) return undefined;

  const message = prompt
    ? `${prompt.file.name} has no front matter, so it is plain text. Declare its variables there, between lines of ---.`
    : '"instructions" are plain text. Variables need a "prompt".';
  return { path: ["variables"], message };
}

/** Its `models` stay empty unless it names its own. The rest are chosen when a run starts. */
function definitionOf(name: string, fields: AgentFile, { prompts, settings, tools }: Surroundings): DraftAgent {
  const { optional, until } = fields;
  const granted = new Set([...(fields.tools ?? []), ...(optional ?? []).filter((tool) => tools.has(tool))]);
  const draft = fields.prompt ? { prompt: prompts.get(fields.prompt), given: fields.variables ?? {} } : undefined;

  return {
    name,
    description: fields.description,
    instructions: draft ? prompts.preview(draft.prompt, draft.given, name) : (fields.instructions ?? ""),
    draft,
    models: modelsIn(fields.model),
    tools: [...granted].map((tool) => tools.get(tool)),
    optional,
    agents: fields.agents && [...new Set(fields.agents)],
    until: until && {
      ...until,
      timeout: until.timeout ?? CHECK_TIMEOUT,
      protect: until.protect ?? defaultProtected(until.command),
      worktree: until.worktree ?? false,
    },
    limits: limitsOf(settings, fields.limits),
    output: fields.output,
    temperature: fields.temperature,
    maxTokens: fields.max_tokens,
    thinking: fields.thinking,
  };
}

/** The settings' cost is for a whole run, so an agent has a cap only if it names one. */
export function limitsOf({ limits: usual }: Settings, own: AgentFile["limits"] = {}): AgentDefinition["limits"] {
  const { turns = usual.turns, time = usual.time, tokens = usual.tokens, cost } = own;
  const { repeats = usual.repeats, depth = usual.depth, width = usual.width } = own;

  return { turns, time, tokens, cost, repeats, depth, width };
}
