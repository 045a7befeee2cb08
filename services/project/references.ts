// A template may name only the input and steps that must have finished, or what it gives would depend on timing.
import { compile } from "../../actors/templates/template.ts";
import { suggest } from "../../commands/suggestion.ts";
import type { Flaw, Path } from "../../commands/validation.ts";
import type { Step } from "../../events/definitions.ts";
import { messageOf } from "../../events/failure.ts";
import type { Json } from "../../events/json.ts";

/** Why a step may not be named from here, if it may not. */
type Rule = (id: string) => string | undefined;

export function referenceFlaw(steps: Step[], output: Json | undefined): Flaw | undefined {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const exists: Rule = (id) => (byId.has(id) ? undefined : `there is no step "${id}".${suggest(id, byId.keys())}`);

  for (const step of steps) {
    const isAncestor = ancestry(step, byId);
    const rule: Rule = (id) =>
      exists(id) ?? (isAncestor(id) ? undefined : `step "${step.id}" reads "${id}", so add "${id}" to its needs.`);

    const flaw =
      "tool" in step
        ? flawIn(step.with, ["steps", step.id, "with"], rule)
        : flawIn(step.task, ["steps", step.id, "task"], rule);
    if (flaw) return flaw;
  }

  return flawIn(output ?? null, ["output"], exists);
}

/** Walks back only as far as the questions take it. */
function ancestry(step: Step, byId: ReadonlyMap<string, Step>): (id: string) => boolean {
  const found = new Set(step.needs);
  const unvisited = found.values();

  return (id) => {
    while (!found.has(id)) {
      const next = unvisited.next();
      if (next.done) return false;
      for (const need of byId.get(next.value)?.needs ?? []) found.add(need);
    }
    return true;
  };
}

function flawIn(value: Json, path: Path, rule: Rule): Flaw | undefined {
  if (typeof value === "string") {
    const message = templateFlaw(value, rule);
    return message ? { path, message } : undefined;
  }

  for (const [key, item] of Object.entries(typeof value === "object" ? (value ?? {}) : {})) {
    const flaw = flawIn(item, [...path, Array.isArray(value) ? Number(key) : key], rule);
    if (flaw) return flaw;
  }
}

function templateFlaw(text: string, rule: Rule): string | undefined {
  try {
    return compile(text)
      .variables.map((variable) => variableFlaw(variable, rule))
      .find(Boolean);
  } catch (error) {
    return `the template is not valid: ${messageOf(error)}.`;
  }
}

function variableFlaw([root, id, field]: unknown[], rule: Rule): string | undefined {
  if (root === "input") return undefined;
  if (root !== "steps") return `a template cannot read "${root}".${suggest(String(root), ["input", "steps"])}`;
  if (typeof id !== "string" && typeof id !== "number") {
    return "name the step that the template reads: steps.NAME.output.";
  }

  return rule(String(id)) ?? (field === "output" ? undefined : `a step's result is steps.${id}.output.`);
}
