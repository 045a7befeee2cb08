import type { AgentDefinition, AgentStep, Step } from "../../events/definitions.ts";
import { asText, type Json, type JsonObject } from "../../events/json.ts";
import { paragraphs, quote } from "../runs/briefs.ts";
import { render } from "../templates/template.ts";
import type { Workflow } from "./machine.ts";
import { outputsOf } from "./progress.ts";

/** A tool step's arguments, or an agent step's task. It names only ancestors, so it never changes once ready. */
export function inputOf(workflow: Workflow, step: Step): Json {
  if ("tool" in step) return rendered(workflow, step.with);
  if (!workflow.definition.isPlan) return asText(rendered(workflow, step.task));

  const given = outputsOf(workflow.progress, step.needs);
  return paragraphs(step.task, step.needs.length > 0 && quote("results_of_earlier_steps", given));
}

/** Without an `output` of its own, a workflow gives every step's. */
export function outputOf(workflow: Workflow): Json {
  const { output } = workflow.definition;
  return output === undefined ? outputsOf(workflow.progress) : rendered(workflow, output);
}

export function agentOf({ definition }: Workflow, { agent, tools }: AgentStep): AgentDefinition {
  const found = definition.agents.find(({ name }) => name === agent);
  if (!found) throw new Error(`there is no agent "${agent}"`);

  return tools ? { ...found, tools: found.tools.filter(({ name }) => tools.includes(name)) } : found;
}

function rendered({ input, progress }: Workflow, value: Json): Json {
  return render(value, (variables): JsonObject => {
    const named = variables.flatMap(([root, id]) => (root === "steps" ? [String(id)] : []));
    const steps = Object.entries(outputsOf(progress, named)).map(([id, output]) => [id, { output }]);

    return { input, steps: Object.fromEntries(steps) };
  });
}
