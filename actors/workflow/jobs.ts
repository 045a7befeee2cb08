// How the events of its steps change what a workflow remembers. Nothing here renders a template.
import type { Failure } from "../../events/failure.ts";
import { isObject, type Json, type JsonObject } from "../../events/json.ts";
import type { Trail } from "../../events/run.ts";
import type { EventOf } from "../../events/schemas.ts";
import type { Step } from "../../events/steps.ts";
import type { workflowEvents } from "../../events/workflow.ts";
import { hasRun, isDeed } from "../calls/deeds.ts";
import { attemptKey } from "../calls/effects.ts";
import { newCall } from "../calls/state.ts";
import { mayBeMended } from "../runs/setbacks.ts";
import { Table } from "../table.ts";
import { type Fan, type Job, locate, REPLAN, type Workflow } from "./context.ts";
import { begin, finish, progressOf } from "./progress.ts";

type On<Type> = { context: Workflow; event: Extract<EventOf<typeof workflowEvents>, { type: Type }> };
type Update = Partial<Workflow>;

/** A job's output, or undefined if it failed. */
type Result = Json | undefined;

export function open({ event: { data } }: On<"workflow.started">): Update {
  const { definition, input: given } = data;
  const { messages = [], ...policy } = data.policy;
  const input = withDefaults(given, definition.input);

  return { definition, given, input, policy, messages, progress: progressOf(definition.steps) };
}

export function skip({ context, event: { data } }: On<"workflow.step.skipped">): Update {
  return ended(context, data.step, data.because === "if" ? null : undefined);
}

export function expand({ context: { fans, progress, ripe }, event: { data } }: On<"workflow.step.expanded">): Update {
  const { step, items } = data;
  const expanded = { fans: fans.set(step, { items, begun: 0, outputs: Table.empty(), failures: 0 }) };

  return items.length > 0 ? expanded : { ...expanded, progress: begin(progress, step), ripe: [...ripe, step] };
}

export function join({ context, event: { data } }: On<"workflow.step.joined">): Update {
  const { items, outputs } = context.fans.get(data.step) as Fan;
  return ended(
    context,
    data.step,
    items.map((_item, index) => outputs.get(String(index)) ?? null),
  );
}

export function start({ context: workflow, event: { data, at } }: On<"workflow.step.started">): Update {
  const { step: key, agent, attempt = 1, mustAsk } = data;
  const { definition, jobs, calls, children, messages } = workflow;
  const { step } = locate(workflow, key);

  const job: Job = { failures: 0, ...jobs.get(key), attempt, agent };
  const update = begun(workflow, key);
  update.jobs = jobs.set(key, job);

  if ("tool" in step) {
    const tool = definition.tools.find(({ name }) => name === step.tool);
    if (!tool) throw new Error(`there is no tool "${step.tool}"`);

    const { timeout, isOptional } = step;
    update.calls = calls.set(key, newCall(tool, { attempt, timeout, isOptional, mustAsk }));
  }

  const kind = childKindOf(step);
  if (kind) {
    const deadline = step.timeout === undefined ? undefined : at + step.timeout;
    const told = kind === "debate" ? undefined : messages.length;
    update.children = children.set(key, { key: attemptKey(key, attempt), kind, deadline, told });
  }

  return update;
}

export function pause({ context: { pauses, jobs }, event: { data } }: On<"workflow.step.paused">): Update {
  return { pauses: pauses.set(data.step, { until: data.until, attempt: jobs.get(data.step)?.attempt ?? 1 }) };
}

export function failTry({ context, event: { data } }: On<"workflow.try.failed">): Update {
  return setBack(context, data.step, data);
}

export function refer({ context: workflow, event: { data } }: On<"diagnosis.requested">): Update {
  const { call: key } = data;
  const { jobs, calls } = setBack(workflow, key, data);

  return {
    calls,
    jobs: jobs.update(key, { isDiagnosed: true }),
    children: workflow.children.set(key, {
      key: `${key}~diagnosis`,
      kind: "diagnosis",
      told: workflow.messages.length,
    }),
    diagnoses: workflow.diagnoses + 1,
  };
}

export function complete({ context, event: { data } }: On<"workflow.step.completed">): Update {
  const update = ended(context, data.step, data.output);
  update.deeds = deedsAfter(context, data.step, data);
  if (data.trail?.findings) update.findings = [...context.findings, ...data.trail.findings];
  return update;
}

export function bypass({ context, event: { data } }: On<"workflow.step.bypassed">): Update {
  return { ...ended(context, data.step, null), deeds: deedsAfter(context, data.step, data) };
}

export function fail({ context: workflow, event: { data } }: On<"workflow.step.failed">): Update {
  const { step, error } = data;
  const { failure } = workflow;

  // Steps that the first failure cut short say nothing about what may be tried next.
  const isFallout = error.code === "cancelled";
  const isGraver = !failure || (mayBeMended(failure) && !mayBeMended(error) && !isFallout);

  return {
    ...ended(workflow, step, undefined),
    deeds: deedsAfter(workflow, step, data),
    findings: workflow.findings.concat(data.trail?.findings ?? []),
    failure: isGraver ? { ...error, message: `Step "${step}" failed: ${error.message}` } : failure,
  };
}

export function replan({ context: { children, messages } }: On<"workflow.replan.started">): Update {
  return { children: children.set(REPLAN, { key: REPLAN, kind: "orchestrator", told: messages.length }) };
}

function childKindOf(step: Step): string | undefined {
  return ["agent", "workflow", "debate"].find((kind) => kind in step);
}

/** A step leaves the queue with its last item, so its items begin in order, and before any later step. */
function begun(workflow: Workflow, key: string): Update {
  const { jobs, fans, progress } = workflow;
  if (jobs.get(key)) return {};

  const { step, index } = locate(workflow, key);
  if (index === undefined) return { progress: begin(progress, step.id) };

  const isLast = index + 1 === fans.get(step.id)?.items.length;
  return { fans: fans.update(step.id, { begun: index + 1 }), progress: isLast ? begin(progress, step.id) : progress };
}

/** A job may end without having started, when it is skipped or cannot be rendered. */
function ended(workflow: Workflow, key: string, result: Result): Update {
  const { step, index } = locate(workflow, key);
  const { progress = workflow.progress, fans = workflow.fans } = begun(workflow, key);
  const update: Update = released(workflow, key);
  update.jobs = workflow.jobs.set(key, undefined);

  if (index === undefined) {
    update.progress = finish(progress, step.id, result);
    if (step.forEach !== undefined) update.ripe = workflow.ripe.filter((id) => id !== step.id);
    return update;
  }

  const { items, outputs: earlier, failures } = fans.get(step.id) as Fan;
  const outputs = earlier.set(String(index), result ?? null);

  update.progress = progress;
  update.fans = fans.update(step.id, { outputs, failures: failures + Number(result === undefined) });
  if (outputs.size === items.length) update.ripe = [...workflow.ripe, step.id];
  return update;
}

function released({ calls, children }: Workflow, key: string): Pick<Workflow, "calls" | "children"> {
  return { calls: calls.set(key, undefined), children: children.set(key, undefined) };
}

function setBack(
  workflow: Workflow,
  key: string,
  setback: { error: Failure; trail?: Trail },
): Pick<Workflow, "jobs" | "calls" | "children"> {
  const job = workflow.jobs.get(key) as Job;
  const failures = job.failures + Number(setback.error.code !== "cooling");
  const deeds = [...(job.deeds ?? []), ...(setback.trail?.deeds ?? [])];

  return { ...released(workflow, key), jobs: workflow.jobs.update(key, { failures, setback, deeds }) };
}

/** They are kept only if there may be another try at the whole workflow, or a new plan. */
function deedsAfter(workflow: Workflow, key: string, ending: { error?: Failure; trail?: Trail }): Workflow["deeds"] {
  const { policy, definition, deeds, calls, jobs } = workflow;
  if (!policy.deeds && definition.onFailure !== "replan") return deeds;

  const call = calls.get(key);
  if (call) return isDeed(call.tool) && hasRun(ending.error) ? deeds.set(key, { edit: call.edit }) : deeds;

  const done = [...(jobs.get(key)?.deeds ?? []), ...(ending.trail?.deeds ?? [])];
  return done.length > 0 ? deeds.set(key, done) : deeds;
}

/** A declared field that was left out has its default, or is null, so that a template may always name it. */
function withDefaults(given: Json, schema: JsonObject | undefined): Json {
  if (!isObject(given) || !isObject(schema?.properties)) return given;

  const defaults = Object.entries(schema.properties).map(([name, field]) => [
    name,
    (isObject(field) ? field.default : null) ?? null,
  ]);
  return { ...Object.fromEntries(defaults), ...given };
}
