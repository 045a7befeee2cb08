import { z } from "zod";
import { READ_RESULT } from "../../actors/agent/paging.ts";
import { ASK_USER } from "../../actors/calls/requests.ts";
import { uncheckable } from "../../actors/schemas/validator.ts";
import { BaseName, SEARCH_TOOL } from "../../commands/knowledge.ts";
import { ADD_TOOL, RECALL_TOOL } from "../../commands/memory.ts";
import { checkDepth } from "../../commands/nesting.ts";
import { Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import { type Flaw, parsed } from "../../commands/validation.ts";
import type { AgentDefinition, ToolDefinition } from "../../events/definitions.ts";
import type { JsonObject } from "../../events/json.ts";
import type { ProjectAgent } from "../prompts/prompt.ts";
import { valuesFlaw } from "../prompts/variables.ts";
import { defaultProtected } from "../tools/builtin/until/default-protected.ts";
import { AgentFile } from "./agent-file.ts";
import type { Untyped } from "./builder/ref.ts";
import { modelsIn } from "./fields.ts";
import { at, type Located, problemOf } from "./flaws.ts";
import type { Prompts } from "./prompts.ts";
import type { Registry } from "./registry.ts";
import type { Settings } from "./settings/settings.ts";
import { keywordFlaws, withKeywordsUnquoted } from "./syntax/json-schema.ts";

const CHECK_TIMEOUT = 10 * 60_000;

type OutputSchema = JsonObject | z.ZodType | undefined;

/** The keys of an agent's file, with its name. `output` may also be a zod schema. */
export type AgentOptions<Schema extends OutputSchema = OutputSchema> = Omit<z.input<typeof AgentFile>, "output"> & {
  name: string;
  output?: Schema;
};

/** A run keeps only the JSON Schema, so an answer is what goes into the zod schema, before any transform. */
type AnswerOf<Schema> = Schema extends z.ZodType ? z.input<Schema> : Schema extends undefined ? string : Untyped;

export interface Agent<Output = unknown> {
  readonly defines: "agent";
  readonly name: string;
  /** @internal */
  readonly fields: AgentFile;
  /** For the compiler alone. */
  readonly types?: { output: Output };
}

export interface Surroundings {
  prompts: Prompts;
  settings: Settings;
  tools: Registry<ToolDefinition>;
  /** Known before any is read, since agents may name each other. */
  agentNames: readonly string[];
}

export function defineAgent<Schema extends OutputSchema = undefined>({
  name,
  output,
  ...rest
}: AgentOptions<Schema>): Agent<AnswerOf<Schema>> {
  if (typeof name !== "string" || name === "") throw new Problem("invalid", 'an agent needs a "name".');

  const options = { ...rest, output: output instanceof z.ZodType ? z.toJSONSchema(output, { io: "input" }) : output };
  const fields = parsed(AgentFile, options, `agent "${name}"`);

  checkDepth(fields, `agent "${name}"`);
  return { defines: "agent", name, fields };
}

export function locatedAgent({ name, fields }: Agent, origin: string): Located<AgentFile> {
  const tell = ({ message }: Flaw): string => `${origin}: agent "${name}": ${message}`;
  return { fields, blame: (flaws) => problemOf(flaws, (told) => told.map(tell)) };
}

export function agentFromCode(agent: Agent, origin: string, around: Surroundings): ProjectAgent {
  return agentFrom(agent.name, locatedAgent(agent, origin), around);
}

export function agentFrom(name: string, { fields, blame }: Located<AgentFile>, around: Surroundings): ProjectAgent {
  const flaws = agentFlaws(fields, around);
  if (flaws.length > 0) throw blame(flaws);
  return definitionOf(name, fields, around);
}

function agentFlaws(fields: AgentFile, around: Surroundings): Flaw[] {
  const { instructions, prompt, tools = [], optional = [], agents = [], knowledge = [], output } = fields;
  const searchesNothing = knowledge.length === 0 && [...tools, ...optional].includes(SEARCH_TOOL);
  const isTold = (instructions === undefined) !== (prompt === undefined);

  return [
    ...at(["prompt"], !isTold && 'an agent needs either "instructions" or "prompt".'),
    ...tools.flatMap((tool, index) => at(["tools", index], around.tools.obstacleTo(tool))),
    ...agents.flatMap((name, index) => at(["agents", index], memberFlaw(name, [...tools, ...optional], around))),
    ...knowledge.flatMap((name, index) => at(["knowledge", index], baseFlaw(name))),
    ...at(["tools"], searchesNothing && `${SEARCH_TOOL} needs "knowledge", which lists the bases that it may search.`),
    ...at(["output"], uncheckable("output", output && withKeywordsUnquoted(output))),
    ...keywordFlaws(output, ["output"]),
    ...[(isTold && promptFlaw(fields, around.prompts)) || []].flat(),
  ];
}

/** A sub-agent is offered to the model as a tool of its name. */
function memberFlaw(name: string, tools: string[], { agentNames }: Surroundings): string | undefined {
  if (!agentNames.includes(name)) return `there is no agent "${name}".${suggest(name, agentNames)}`;
  if (![...tools, ASK_USER.name, READ_RESULT.name].includes(name)) return undefined;
  return `"${name}" is the name of both an agent and a tool. Rename the agent.`;
}

function baseFlaw(name: string): string | undefined {
  const [issue] = BaseName.safeParse(name).error?.issues ?? [];
  return issue && `the knowledge base "${name}" ${issue.message}.`;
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
function definitionOf(name: string, fields: AgentFile, { prompts, settings, tools }: Surroundings): ProjectAgent {
  const { knowledge = [], memory, until } = fields;
  const optional = optionalToolsOf(fields);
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
    knowledge: knowledge.length > 0 ? [...new Set(knowledge.map((base) => base.normalize()))] : undefined,
    memory: memory ? {} : undefined,
    agents: fields.agents && [...new Set(fields.agents)],
    until: until && {
      ...until,
      timeout: until.timeout ?? CHECK_TIMEOUT,
      protect: until.protect ?? defaultProtected(until.command),
      worktree: until.worktree ?? false,
    },
    limits: limitsOf(settings, fields.limits),
    output: fields.output && withKeywordsUnquoted(fields.output),
    temperature: fields.temperature,
    maxTokens: fields.max_tokens,
    thinking: fields.thinking,
  };
}

/** Knowledge and memory bring their tools, which the agent can do without unless `tools` names them. */
function optionalToolsOf({ tools = [], optional, knowledge = [], memory }: AgentFile): string[] | undefined {
  const brought = [...(knowledge.length > 0 ? [SEARCH_TOOL] : []), ...(memory ? [RECALL_TOOL, ADD_TOOL] : [])];
  const all = [...new Set([...(optional ?? []), ...brought.filter((tool) => !tools.includes(tool))])];

  return all.length > 0 ? all : undefined;
}

/** The settings' cost is for a whole run, so an agent has a cap only if it names one. */
export function limitsOf({ limits: usual }: Settings, own: AgentFile["limits"] = {}): AgentDefinition["limits"] {
  const { turns = usual.turns, time = usual.time, tokens = usual.tokens, cost } = own;
  const { repeats = usual.repeats, depth = usual.depth, width = usual.width } = own;

  return { turns, time, tokens, cost, repeats, depth, width };
}
