import { graphFlaw } from "../../actors/plans/graph.ts";
import { nextAfter } from "../../actors/schedule/cron.ts";
import { schemaFlaw, uncheckable, validatorOf } from "../../actors/schemas/validator.ts";
import { Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import type { Flaw } from "../../commands/validation.ts";
import { messageOf } from "../../events/failure.ts";
import { isObject, type JsonObject } from "../../events/json.ts";
import type { Schedule } from "../../events/schedule.ts";
import type { WorkflowDefinition } from "../../events/steps.ts";
import { isTemplate } from "./fields.ts";
import { at, below, type Located } from "./flaws.ts";
import { referenceFlaws } from "./steps/references.ts";
import { type Surroundings, stepFlaws, stepOf, withFlaws } from "./steps/step.ts";
import { withValuesUnquoted } from "./steps/unquoted.ts";
import { keywordFlaws } from "./syntax/json-schema.ts";
import { inputSchemaOf, isOneSchema, MOST_STEPS, type StepFields, type WorkflowFile } from "./workflow-file.ts";

const MOST_DEPTH = 10;

/** Its agents get their models, and its nested workflows are gathered, when a run starts. */
export interface ProjectWorkflow extends WorkflowDefinition {
  schedule?: Schedule;
}

/** A workflow that could not be read is still known by name. */
type Others = ReadonlyMap<string, Located<WorkflowFile> | Problem>;

export function workflowFrom(
  name: string,
  located: Located<WorkflowFile>,
  others: Others,
  around: Surroundings,
): ProjectWorkflow {
  checkCount(located);

  const fields = withValuesUnquoted(located.fields, (step) => takerOf(step, others, around));
  const { description, concurrency, on_failure: onFailure, output } = fields;

  const flaws = workflowFlaws(name, fields, others, around);
  if (flaws.length > 0) throw located.blame(flaws);

  const steps = Object.entries(fields.steps).map(([id, written]) => stepOf(id, written, around));
  const tools = [...new Set(steps.flatMap((step) => ("tool" in step ? step.tool : [])))];
  return {
    name,
    description,
    isPlan: false,
    input: inputSchemaOf(fields),
    concurrency,
    onFailure,
    steps,
    output,
    tools: tools.map((tool) => around.tools.get(tool)),
    agents: agentsNamedIn(fields).map((agent) => around.agents.get(agent)),
    schedule: scheduleOf(fields),
  };
}

function workflowFlaws(name: string, fields: WorkflowFile, others: Others, around: Surroundings): Flaw[] {
  const input = inputSchemaOf(fields);
  const schedule = scheduleOf(fields);

  return [
    ...inputFlaws(fields),
    ...at(["input"], uncheckable("input", input)),
    ...at(["schedule"], schedule && scheduleFlaw(schedule, input)),
    ...orderFlaws(fields),
    ...Object.entries(fields.steps).flatMap(([id, step]) => below(["steps", id], stepFlaws(id, step, around))),
    ...referenceFlaws(fields, input),
    ...nestingFlaws(name, fields, others),
    ...gateFlaws(fields, others),
  ];
}

/** An agent that a template chooses may be any that the workflow names, in a step or in a debate. */
function agentsNamedIn({ steps }: WorkflowFile): string[] {
  const named = Object.values(steps).flatMap(({ agent }) => agent ?? []);
  const members = named.some(isTemplate) ? Object.values(steps).flatMap((step) => step.members ?? []) : [];

  return [...new Set([...named.filter((agent) => !isTemplate(agent)), ...members.map(({ agent }) => agent)])];
}

function scheduleOf({ schedule }: WorkflowFile): Schedule | undefined {
  return schedule && { cron: schedule.cron, timezone: schedule.timezone ?? "UTC", input: schedule.input ?? {} };
}

/** It comes first, so that no time goes into a file that is too long. */
function checkCount({ fields, blame }: Located<WorkflowFile>): void {
  const count = Object.keys(fields.steps).length;
  if (count >= 1 && count <= MOST_STEPS) return;

  throw blame(at(["steps"], `a workflow has from 1 to ${MOST_STEPS} steps, and this has ${count}.`));
}

/** The schema of the tool or the workflow that a step runs, where that is known. */
function takerOf({ tool, workflow }: StepFields, others: Others, { tools }: Surroundings): JsonObject | undefined {
  if (tool !== undefined) return tools.has(tool) ? tools.get(tool).input : undefined;

  const inner = others.get(workflow ?? "");
  return inner && "fields" in inner ? inputSchemaOf(inner.fields) : undefined;
}

function inputFlaws({ input = {} }: WorkflowFile): Flaw[] {
  if (isOneSchema(input)) return keywordFlaws(input as JsonObject, ["input"]);

  return Object.entries(input as JsonObject).flatMap(([name, field]) =>
    isObject(field) ? keywordFlaws(field, ["input", name]) : [],
  );
}

function scheduleFlaw(schedule: Schedule, input: JsonObject | undefined): string | undefined {
  try {
    new Intl.DateTimeFormat("en", { timeZone: schedule.timezone });
  } catch {
    return `there is no time zone "${schedule.timezone}". Name one such as Europe/Paris.`;
  }

  try {
    if (nextAfter(schedule, 0) === undefined) return `the schedule "${schedule.cron}" never falls due.`;
  } catch (error) {
    const cause = messageOf(error).replace(/^\w+: |\.$/g, "");
    return `"${schedule.cron}" is not a cron schedule, such as "0 9 * * 1-5": ${cause}.`;
  }

  const flaw = input && schemaFlaw(input, schedule.input);
  return flaw && `the schedule's "input" does not fit the workflow's: ${flaw}`;
}

function orderFlaws({ steps }: WorkflowFile): Flaw[] {
  const flaw = graphFlaw(Object.entries(steps).map(([id, { needs = [] }]) => ({ id, needs })));
  return flaw ? at(["steps", flaw.step, "needs"], flaw.message) : [];
}

function gateFlaws({ steps, on_failure: onFailure }: WorkflowFile, others: Others): Flaw[] {
  if (onFailure !== "replan") return [];

  const seen = new Set<string>();
  const isGate = ({ approval, debate, workflow }: StepFields): boolean => {
    if (workflow === undefined || seen.has(workflow)) return approval !== undefined || debate !== undefined;
    seen.add(workflow);

    const inner = others.get(workflow);
    return inner !== undefined && "fields" in inner && Object.values(inner.fields.steps).some(isGate);
  };

  const [gate] = Object.entries(steps).find(([, step]) => isGate(step)) ?? [];
  const advice = "Put the steps after it in a workflow of their own.";
  return at(["on_failure"], gate && `a new plan could go round step "${gate}". ${advice}`);
}

function nestingFlaws(name: string, { steps }: WorkflowFile, others: Others): Flaw[] {
  const sound = new Set<string>();

  return Object.entries(steps).flatMap(([id, { workflow, with: given }]) => {
    if (workflow === undefined) return [];

    const inner = others.get(workflow);
    const trouble = inner
      ? descend([name, workflow], others, sound)
      : `there is no workflow "${workflow}".${suggest(workflow, others.keys())}`;
    if (!inner || trouble) return at(["steps", id, "workflow"], trouble);

    const schema = inner instanceof Problem ? undefined : inputSchemaOf(inner.fields);
    if (!schema || uncheckable("input", schema)) return [];
    return below(["steps", id], withFlaws(id, given ?? {}, validatorOf(schema), `workflow "${workflow}"`));
  });
}

function descend(trail: string[], others: Others, sound: Set<string>): string | undefined {
  const last = trail.at(-1) ?? "";
  if (trail.indexOf(last) < trail.length - 1) return `workflows run each other in a cycle: ${trail.join(" → ")}.`;
  if (trail.length > MOST_DEPTH) return `workflows may nest ${MOST_DEPTH} deep: ${trail.join(" → ")}.`;

  const located = others.get(last);
  const visit = `${trail.length} ${last}`;
  if (!located || !("fields" in located) || sound.has(visit)) return undefined;

  for (const { workflow } of Object.values(located.fields.steps)) {
    const trouble = workflow !== undefined && descend([...trail, workflow], others, sound);
    if (trouble) return trouble;
  }
  sound.add(visit);
}
