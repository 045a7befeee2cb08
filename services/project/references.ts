// A template may name only the input and steps that must have finished, or what it gives would depend on timing.
import { compile } from "../../actors/templates/template.ts";
import { suggest } from "../../commands/suggestion.ts";
import type { Flaw, Path } from "../../commands/validation.ts";
import { messageOf } from "../../events/failure.ts";
import { isObject, type Json, type JsonObject } from "../../events/json.ts";
import type { Step } from "../../events/steps.ts";

/** The keys of a step that hold templates. */
const TEMPLATED = ["if", "with", "task", "agent", "approval", "sleep", "debate", "options"];

/** What a template may read from where it stands. */
interface Scope {
  /** Why a step may not be named, if it may not. */
  stepFlaw(id: string): string | undefined;
  hasItem: boolean;
  /** Undefined if the input is not declared. */
  fields: string[] | undefined;
}

export function referenceFlaw(
  steps: Step[],
  output: Json | undefined,
  input: JsonObject | undefined,
): Flaw | undefined {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const fields = isObject(input?.properties) && !input.additionalProperties ? Object.keys(input.properties) : undefined;
  const exists: Scope["stepFlaw"] = (id) =>
    byId.has(id) ? undefined : `there is no step "${id}".${suggest(id, byId.keys())}`;

  for (const step of steps) {
    const isAncestor = ancestry(step, byId);
    const stepFlaw: Scope["stepFlaw"] = (id) =>
      exists(id) ?? (isAncestor(id) ? undefined : `step "${step.id}" reads "${id}", so add "${id}" to its needs.`);

    const scope: Scope = { stepFlaw, hasItem: step.forEach !== undefined, fields };
    const flaw =
      flawIn(step.forEach ?? null, ["steps", step.id, "for_each"], { ...scope, hasItem: false }) ??
      TEMPLATED.map((key) => key in step && flawIn(Reflect.get(step, key), ["steps", step.id, key], scope)).find(
        Boolean,
      );
    if (flaw) return flaw;
  }

  return flawIn(output ?? null, ["output"], { stepFlaw: exists, hasItem: false, fields });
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

function flawIn(value: Json, path: Path, scope: Scope): Flaw | undefined {
  if (typeof value === "string") {
    const message = templateFlaw(value, scope);
    return message ? { path, message } : undefined;
  }

  for (const [key, item] of Object.entries(typeof value === "object" ? (value ?? {}) : {})) {
    const flaw = flawIn(item, [...path, Array.isArray(value) ? Number(key) : key], scope);
    if (flaw) return flaw;
  }
}

function templateFlaw(text: string, scope: Scope): string | undefined {
  try {
    return compile(text)
      .variables.map((variable) => variableFlaw(variable, scope))
      .find(Boolean);
  } catch (error) {
    return `the template is not valid: ${messageOf(error)}.`;
  }
}

function variableFlaw([root, name, field]: unknown[], { stepFlaw, hasItem, fields }: Scope): string | undefined {
  if (root === "item" || root === "index")
    return hasItem ? undefined : `"${root}" is known only in a step with "for_each".`;

  if (root === "input") {
    if (!fields || typeof name !== "string" || fields.includes(name)) return undefined;
    return `the workflow's input has no "${name}".${suggest(name, fields)}`;
  }

  if (root !== "steps") return `a template cannot read "${root}".${suggest(String(root), ["input", "steps"])}`;
  if (typeof name !== "string" && typeof name !== "number") {
    return "name the step that the template reads: steps.NAME.output.";
  }

  return stepFlaw(String(name)) ?? (field === "output" ? undefined : `a step's result is steps.${name}.output.`);
}
