// A workflow's templates, rendered. They name only ancestors, so none changes once its step is ready.
import { asText, type Json, type JsonObject } from "../../events/json.ts";
import { paragraphs, quote } from "../runs/briefs.ts";
import { compile, render } from "../templates/template.ts";
import { locate, type Workflow } from "./context.ts";
import { outputsOf } from "./progress.ts";

/** What a job is given: arguments, a task, a question or a time. */
export function inputOf(workflow: Workflow, key: string): Json {
  const { step } = locate(workflow, key);

  if ("with" in step) return rendered(workflow, key, step.with);
  if ("sleep" in step) return rendered(workflow, key, step.sleep);
  if ("debate" in step) return asText(rendered(workflow, key, step.debate));
  if (!workflow.definition.isPlan) return asText(rendered(workflow, key, step.task));

  const given = outputsOf(workflow.progress, step.needs);
  return paragraphs(step.task, step.needs.length > 0 && quote("results_of_earlier_steps", given));
}

/** Without an `output` of its own, a workflow gives every step's. */
export function outputOf(workflow: Workflow): Json {
  const { output } = workflow.definition;
  return output === undefined ? outputsOf(workflow.progress) : rendered(workflow, undefined, output);
}

export function holds(workflow: Workflow, key: string, condition: string): boolean {
  const value = rendered(workflow, key, condition);
  return Array.isArray(value) ? value.length > 0 : Boolean(value) && value !== "false";
}

export function readsItem(template: string): boolean {
  return compile(template).variables.some(([root]) => root === "item" || root === "index");
}

/** `key` is the job whose item the templates may read. */
export function rendered(workflow: Workflow, key: string | undefined, value: Json): Json {
  const { input, progress, fans } = workflow;
  const { step, index } = key?.endsWith("]") ? locate(workflow, key) : {};

  return render(value, (variables): JsonObject => {
    const steps: JsonObject = Object.create(null);

    for (const [root, name] of variables) {
      const output = root === "steps" ? progress.outputs.get(String(name)) : undefined;
      if (output !== undefined) steps[String(name)] = { output };
    }

    if (!step || index === undefined) return { input, steps };
    return { input, steps, index, item: fans.get(step.id)?.items[index] ?? null };
  });
}
