import { graphFlaw } from "../../actors/plans/graph.ts";
import { nextAfter } from "../../actors/schedule/cron.ts";
import { schemaFlaw, uncheckable, validatorOf } from "../../actors/schemas/validator.ts";
import { Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import type { Flaw } from "../../commands/validation.ts";
import { messageOf } from "../../events/failure.ts";
import type { JsonObject } from "../../events/json.ts";
import type { Schedule } from "../../events/schedule.ts";
import type { WorkflowDefinition } from "../../events/steps.ts";
import { isTemplate } from "./fields.ts";
import { at, below, type Outline } from "./flaws.ts";
import { referenceFlaws } from "./references.ts";
import { type Surroundings, stepFlaws, stepOf, withFlaws } from "./steps.ts";
import { inputSchemaOf, MOST_STEPS, type StepFields, type WorkflowFile } from "./workflow-file.ts";

const MOST_DEPTH = 10;

/** Its agents get their models, and its nested workflows are gathered, when a run starts. */
export interface DraftWorkflow extends WorkflowDefinition {
  schedule?: Schedule;
}

/** A workflow that could not be read is still known by name. */
type Outlines = ReadonlyMap<string, Outline<WorkflowFile> | Problem>;

export function workflowFrom(
  name: string,
  outline: Outline<WorkflowFile>,
  others: Outlines,
  around: Surroundings,
): DraftWorkflow {
  const { fields } = outline;
  const { description, concurrency, on_failure: onFailure, output } = fields;

  const flaws = workflowFlaws(name, fields, others, around);
  if (flaws.length > 0) throw outline.blame(flaws);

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

function workflowFlaws(name: string, fields: WorkflowFile, others: Outlines, around: Surroundings): Flaw[] {
  const input = inputSchemaOf(fields);
  const schedule = scheduleOf(fields);

  return [
    ...countFlaws(fields),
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

function countFlaws({ steps }: WorkflowFile): Flaw[] {
  const count = Object.keys(steps).length;
  const fits = count >= 1 && count <= MOST_STEPS;
  return at(["steps"], !fits && `a workflow has from 1 to ${MOST_STEPS} steps, and this has ${count}.`);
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

function gateFlaws({ steps, on_failure: onFailure }: WorkflowFile, others: Outlines): Flaw[] {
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

function nestingFlaws(name: string, { steps }: WorkflowFile, others: Outlines): Flaw[] {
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

function descend(trail: string[], others: Outlines, sound: Set<string>): string | undefined {
  const last = trail.at(-1) ?? "";
  if (trail.indexOf(last) < trail.length - 1) return `workflows run each other in a cycle: ${trail.join(" → ")}.`;
  if (trail.length > MOST_DEPTH) return `workflows may nest ${MOST_DEPTH} deep: ${trail.join(" → ")}.`;

  const outline = others.get(last);
  const visit = `${trail.length} ${last}`;
  if (!outline || !("fields" in outline) || sound.has(visit)) return undefined;

  for (const { workflow } of Object.values(outline.fields.steps)) {
    const trouble = workflow !== undefined && descend([...trail, workflow], others, sound);
    if (trouble) return trouble;
  }
  sound.add(visit);
}
