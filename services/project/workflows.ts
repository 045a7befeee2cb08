import { z } from "zod";
import { graphFlaw } from "../../actors/plans/graph.ts";
import type { Flaw } from "../../commands/validation.ts";
import type { AgentDefinition, Step, ToolDefinition, WorkflowDefinition } from "../../events/definitions.ts";
import { Json, JsonObject } from "../../events/json.ts";
import { Names, numeric } from "./fields.ts";
import { referenceFlaw } from "./references.ts";
import type { Registry } from "./registry.ts";
import type { Source } from "./source.ts";
import { parseYaml, problemIn } from "./yaml.ts";

const MOST_STEPS = 100_000;
const DEFAULT_CONCURRENCY = 1000;

const StepFields = z.strictObject({
  needs: Names.optional(),
  tool: z.string().optional(),
  with: JsonObject.nullish(),
  agent: z.string().optional(),
  task: z.string().optional(),
});
type StepFields = z.output<typeof StepFields>;

const WorkflowFile = z.strictObject({
  description: z.string().optional(),
  concurrency: numeric(z.int().min(1).max(MOST_STEPS)).default(DEFAULT_CONCURRENCY),
  steps: z.record(z.string(), StepFields, "must map the name of each step to what it does"),
  output: Json.optional(),
});

interface Registries {
  tools: Registry<ToolDefinition>;
  agents: Registry<AgentDefinition>;
}

export function workflowFromFile(name: string, source: Source, registries: Registries): WorkflowDefinition {
  const { concurrency, output, steps: written } = parseYaml(source, WorkflowFile);
  const entries = Object.entries(written);
  const steps = entries.map(([id, fields]) => stepOf(id, fields));

  const flaw =
    countFlaw(steps.length) ??
    entries.map(([id, fields]) => stepFlaw(id, fields, registries)).find(Boolean) ??
    orderFlaw(steps) ??
    referenceFlaw(steps, output);
  if (flaw) throw problemIn(source, flaw);

  const used = (key: "tool" | "agent"): string[] => [...new Set(entries.flatMap(([, fields]) => fields[key] ?? []))];
  const tools = used("tool").map((tool) => registries.tools.get(tool));
  const agents = used("agent").map((agent) => registries.agents.get(agent));

  return { name, isPlan: false, concurrency, steps, output, tools, agents };
}

function stepOf(id: string, fields: StepFields): Step {
  const needs = [...new Set(fields.needs)];

  if (fields.tool !== undefined) return { id, needs, tool: fields.tool, with: fields.with ?? {} };
  return { id, needs, agent: fields.agent ?? "", task: fields.task ?? "" };
}

function countFlaw(count: number): Flaw | undefined {
  if (count >= 1 && count <= MOST_STEPS) return undefined;
  return { path: ["steps"], message: `a workflow has from 1 to ${MOST_STEPS} steps, and this has ${count}.` };
}

function stepFlaw(id: string, fields: StepFields, { tools, agents }: Registries): Flaw | undefined {
  const { tool, agent, task } = fields;
  const at = (key: string, message: string): Flaw => ({ path: ["steps", id, key], message });

  if (tool !== undefined && agent === undefined) {
    if (task !== undefined) return at("task", `step "${id}" runs a tool, which takes "with" and not "task".`);
    return tools.has(tool) ? undefined : at("tool", tools.missing(tool).message);
  }

  if (agent !== undefined && tool === undefined) {
    if (fields.with || !task?.trim()) {
      return at("with", `step "${id}" runs an agent, which takes a "task" and no "with".`);
    }
    return agents.has(agent) ? undefined : at("agent", agents.missing(agent).message);
  }

  return at("agent", `step "${id}" needs either "tool" or "agent".`);
}

function orderFlaw(steps: Step[]): Flaw | undefined {
  const flaw = graphFlaw(steps);
  return flaw && { path: ["steps", flaw.step, "needs"], message: flaw.message };
}
