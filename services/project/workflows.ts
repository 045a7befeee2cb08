import { graphFlaw } from "../../actors/plans/graph.ts";
import { nextAfter } from "../../actors/schedule/cron.ts";
import { schemaFlaw, validatorOf } from "../../actors/schemas/validator.ts";
import type { Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import type { Flaw } from "../../commands/validation.ts";
import { messageOf } from "../../events/failure.ts";
import { isObject, type JsonObject } from "../../events/json.ts";
import type { Schedule } from "../../events/schedule.ts";
import type { Step, WorkflowDefinition } from "../../events/steps.ts";
import { referenceFlaw } from "./references.ts";
import type { Source } from "./source.ts";
import { isTemplate, type Surroundings, stepFlaw, stepOf } from "./steps.ts";
import { inputSchemaOf, MOST_STEPS, WorkflowFile } from "./workflow-file.ts";
import { parseYaml, problemIn } from "./yaml.ts";

const MOST_DEPTH = 10;

/** A workflow whose keys have been read, and not yet checked against the rest of the project. */
export interface Outline {
  fields: WorkflowFile;
  /** Says where in its source a flaw is. */
  blame(flaw: Flaw): Problem;
}

/** Its agents get their models, and its nested workflows are gathered, when a run starts. */
export interface DraftWorkflow extends WorkflowDefinition {
  schedule?: Schedule;
}

/** A workflow that could not be read is still known by name. */
export type Outlines = ReadonlyMap<string, Outline | Problem>;

export function outlineFromFile(source: Source): Outline {
  return { fields: parseYaml(source, WorkflowFile), blame: (flaw) => problemIn(source, flaw) };
}

export function workflowFrom(name: string, outline: Outline, others: Outlines, around: Surroundings): DraftWorkflow {
  const { fields } = outline;
  const { description, concurrency, on_failure: onFailure, output } = fields;
  const input = inputSchemaOf(fields);
  const schedule = scheduleOf(fields);

  const refuse = (flaw: Flaw | undefined): void => {
    if (flaw) throw outline.blame(flaw);
  };

  refuse(countFlaw(fields) ?? inputFlaw(input) ?? (schedule && scheduleFlaw(schedule, input)));
  const steps = Object.entries(fields.steps).map(([id, written]) => {
    const flaw = stepFlaw(id, written, around);
    refuse(flaw && { ...flaw, path: ["steps", id, ...flaw.path] });
    return stepOf(id, written, around);
  });
  refuse(orderFlaw(steps) ?? referenceFlaw(steps, output, input) ?? nestingFlaw(name, steps, others));
  refuse(onFailure === "replan" ? gateFlaw(steps) : undefined);

  const tools = [...new Set(steps.flatMap((step) => ("tool" in step ? step.tool : [])))];
  return {
    name,
    description,
    isPlan: false,
    input,
    concurrency,
    onFailure,
    steps,
    output,
    tools: tools.map((tool) => around.tools.get(tool)),
    agents: agentsNamedIn(fields).map((agent) => around.agents.get(agent)),
    schedule,
  };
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

function countFlaw({ steps }: WorkflowFile): Flaw | undefined {
  const count = Object.keys(steps).length;
  if (count >= 1 && count <= MOST_STEPS) return undefined;
  return { path: ["steps"], message: `a workflow has from 1 to ${MOST_STEPS} steps, and this has ${count}.` };
}

function inputFlaw(schema: JsonObject | undefined): Flaw | undefined {
  try {
    if (schema) validatorOf(schema);
  } catch (error) {
    return { path: ["input"], message: `"input" is not a JSON Schema that can be checked: ${messageOf(error)}.` };
  }
}

function scheduleFlaw(schedule: Schedule, input: JsonObject | undefined): Flaw | undefined {
  const at = (message: string): Flaw => ({ path: ["schedule"], message });

  try {
    new Intl.DateTimeFormat("en", { timeZone: schedule.timezone });
  } catch {
    return at(`there is no time zone "${schedule.timezone}". Name one such as Europe/Paris.`);
  }

  try {
    if (nextAfter(schedule, 0) === undefined) return at(`the schedule "${schedule.cron}" never falls due.`);
  } catch (error) {
    const cause = messageOf(error).replace(/^\w+: |\.$/g, "");
    return at(`"${schedule.cron}" is not a cron schedule, such as "0 9 * * 1-5": ${cause}.`);
  }

  const flaw = input && schemaFlaw(input, schedule.input);
  return flaw ? at(`the schedule's "input" does not fit the workflow's: ${flaw}`) : undefined;
}

function orderFlaw(steps: Step[]): Flaw | undefined {
  const flaw = graphFlaw(steps);
  return flaw && { path: ["steps", flaw.step, "needs"], message: flaw.message };
}

function gateFlaw(steps: Step[]): Flaw | undefined {
  const gate = steps.find((step) => "approval" in step || "debate" in step);
  const message = `a new plan could go round step "${gate?.id}". Put the steps after it in a workflow of their own.`;
  return gate && { path: ["on_failure"], message };
}

function nestingFlaw(name: string, steps: Step[], others: Outlines): Flaw | undefined {
  const sound = new Set<string>();

  for (const step of steps) {
    if (!("workflow" in step)) continue;
    const at = (key: string, message: string): Flaw => ({ path: ["steps", step.id, key], message });

    const inner = others.get(step.workflow);
    if (!inner)
      return at("workflow", `there is no workflow "${step.workflow}".${suggest(step.workflow, others.keys())}`);

    const trouble = descend([name, step.workflow], others, sound);
    if (trouble) return at("workflow", trouble);

    const mismatch = "fields" in inner && keysFlaw(step.with, inputSchemaOf(inner.fields));
    if (mismatch) return at("with", `the input of workflow "${step.workflow}" ${mismatch}`);
  }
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

/** Values may be templates, so only their names can be judged before a run. */
export function keysFlaw(given: JsonObject, schema: JsonObject | undefined): string | undefined {
  if (!isObject(schema?.properties)) return undefined;

  const { properties, required, additionalProperties } = schema;
  const unknown = Object.keys(given).find((key) => !Object.hasOwn(properties, key));
  if (unknown !== undefined && additionalProperties === false) {
    return `has no "${unknown}".${suggest(unknown, Object.keys(properties))}`;
  }

  const lacking = Array.isArray(required) ? required.find((key) => !Object.hasOwn(given, String(key))) : undefined;
  return lacking === undefined ? undefined : `needs "${lacking}".`;
}
