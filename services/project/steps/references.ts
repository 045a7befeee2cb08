// A template may name only the input and steps that must have finished, or what it gives would depend on timing.

import { compile } from "../../../actors/templates/template.ts";
import { suggest } from "../../../commands/suggestion.ts";
import type { Flaw, Path } from "../../../commands/validation.ts";
import { messageOf } from "../../../events/failure.ts";
import { isObject, type Json, type JsonObject } from "../../../events/json.ts";
import { at, MOST_TOLD } from "../flaws.ts";
import { CURLY_QUOTES } from "../syntax/lookalikes.ts";
import type { StepFields, WorkflowFile } from "../workflow-file.ts";
import { unneeded } from "./ancestry.ts";
import { conditionOf } from "./step.ts";

/** The keys of a step that hold templates, besides `if` and `for_each`. */
const TEMPLATED = ["with", "task", "agent", "approval", "sleep", "debate", "options"] as const;
const CURLY_IN_TAG = /\{[{%][^{}]*[“”„‘’]/;
const FOREIGN_OPERATOR = /&&|\|\||[=!]==|\s[=+*/-]\s|[{\s][!(]\w/;

/** What a template may read from where it stands. */
interface Scope {
  /** Why a step may not be named, if it may not. */
  stepFlaw(id: string): string | undefined;
  hasItem: boolean;
  /** Undefined if the input is not declared. */
  fields: string[] | undefined;
}

export function referenceFlaws(workflow: WorkflowFile, input: JsonObject | undefined): Flaw[] {
  // Most steps read only what they need directly. The rest are gathered, and then looked into all at once.
  const distant = new Map<string, Set<string>>();
  const flaws = flawsOfAll(workflow, input, (reader, id) => {
    distant.set(reader, (distant.get(reader) ?? new Set<string>()).add(id));
    return true;
  });
  if (distant.size === 0) return flaws;

  const steps = Object.entries(workflow.steps).map(([id, { needs = [] }]) => ({ id, needs }));
  const wrong = unneeded(steps, distant);
  return wrong.size === 0 ? flaws : flawsOfAll(workflow, input, (reader, id) => !wrong.get(reader)?.has(id));
}

function flawsOfAll(
  { steps, output }: WorkflowFile,
  input: JsonObject | undefined,
  needsThroughOthers: (reader: string, id: string) => boolean,
): Flaw[] {
  const byId = new Map(Object.entries(steps));
  const fields = isObject(input?.properties) && !input.additionalProperties ? Object.keys(input.properties) : undefined;

  // A suggestion compares with every step, so none is made for the flaws that will not be told.
  let missing = 0;
  const exists: Scope["stepFlaw"] = (id) =>
    byId.has(id) ? undefined : `there is no step "${id}".${missing++ < MOST_TOLD ? suggest(id, byId.keys()) : ""}`;

  const ofSteps = [...byId].flatMap(([reader, step]) => {
    const needs = new Set(step.needs);
    const isAncestor = (id: string): boolean => needs.has(id) || needsThroughOthers(reader, id);
    const stepFlaw: Scope["stepFlaw"] = (id) =>
      exists(id) ?? (isAncestor(id) ? undefined : `step "${reader}" reads "${id}", so add "${id}" to its needs.`);

    return flawsOfStep(step, ["steps", reader], { stepFlaw, hasItem: step.for_each !== undefined, fields });
  });

  return [...ofSteps, ...flawsIn(output, ["output"], { stepFlaw: exists, hasItem: false, fields })];
}

function flawsOfStep(step: StepFields, path: Path, scope: Scope): Flaw[] {
  return [
    ...flawsIn(step.for_each, [...path, "for_each"], { ...scope, hasItem: false }),
    ...flawsIn(conditionOf(step), [...path, "if"], scope),
    ...TEMPLATED.filter((key) => key in step).flatMap((key) => flawsIn(step[key], [...path, key], scope)),
  ];
}

function flawsIn(value: Json | undefined, path: Path, scope: Scope): Flaw[] {
  if (typeof value === "string") return at(path, templateFlaw(value, scope));

  return Object.entries(typeof value === "object" ? (value ?? {}) : {}).flatMap(([key, item]) =>
    flawsIn(item, [...path, Array.isArray(value) ? Number(key) : key], scope),
  );
}

function templateFlaw(text: string, scope: Scope): string | undefined {
  try {
    return compile(text)
      .variables.map((variable) => variableFlaw(variable, scope))
      .find(Boolean);
  } catch (error) {
    if (CURLY_IN_TAG.test(text)) return `the template is not valid: ${CURLY_QUOTES}`;

    const advice = " Liquid has and, or, not, == and !=, no brackets, and filters such as plus for arithmetic.";
    return `the template is not valid: ${messageOf(error)}.${FOREIGN_OPERATOR.test(text) ? advice : ""}`;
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
