import type { WorkflowCommand } from "../../commands/workflow.ts";
import type { Json } from "../../events/json.ts";
import type { Deed, Trail } from "../../events/run.ts";
import type { WorkflowEvent } from "../../events/workflow.ts";
import { onAnswer, withdrawRequests } from "../calls/answers.ts";
import type { Caller } from "../calls/state.ts";
import { type Refusal, refuse } from "../define.ts";
import type { Moment } from "../effects.ts";
import { type ChildEnding, cancel, restart } from "../runs/lifecycle.ts";
import { queue } from "../runs/messages.ts";
import { mayBeMended } from "../runs/setbacks.ts";
import { deedsOf } from "./briefs.ts";
import { type Fan, locate, REPLAN, type Workflow } from "./context.ts";
import { inputOf, outputOf } from "./inputs.ts";
import type { WorkflowState } from "./machine.ts";
import { nextReady, outputsOf } from "./progress.ts";
import { onFailed, templateFailure } from "./setbacks.ts";
import { advance, attempt } from "./starting.ts";

export function decide(state: WorkflowState, command: WorkflowCommand, moment: Moment): WorkflowEvent[] | Refusal {
  const { definition, given, messages } = state.context;

  if (command.type === "workflow.launch") {
    if (state.value === "idle") return [{ type: "workflow.started", data: command.data }];
    return restart(state, [definition.name, given], [command.data.workflow, command.data.input]);
  }

  if (command.type === "run.cancel") return cancel(state);
  if (command.type === "run.delay") return [{ type: "fork.delayed", data: command.data }];
  if (command.type !== "run.say" || command.data.request) {
    return onAnswer(callerOf(state), command, moment, state.value === "cancelling");
  }

  if (state.value === "running" && !hasReaders(state.context)) {
    return refuse("That workflow has no agent left to read a message, and has asked no question.");
  }
  return queue(state, command.data, messages.length);
}

export function proceed(state: WorkflowState, moment: Moment): WorkflowEvent[] {
  const { value, context: workflow } = state;
  const { definition, progress, jobs, children, ripe } = workflow;

  if (value === "idle") return [];

  if (value === "running") {
    if (ripe[0] !== undefined) return [joined(workflow, ripe[0])];

    const step = jobs.size < definition.concurrency ? nextReady(progress) : undefined;
    if (step) return advance(workflow, step, moment);
  }

  if (jobs.size + children.size === 0) return [end(state)];
  return value === "running" ? [] : [...withdrawRequests(callerOf(state), moment), ...endPauses(workflow)];
}

export function onChildEnded(key: string, ending: ChildEnding, state: WorkflowState, moment: Moment): WorkflowEvent[] {
  if (key === REPLAN) return [replanned(state, ending)];
  if (ending.status === "completed") return [completed(key, ending.output, ending.trail)];

  return onFailed(state, key, ending, moment);
}

export function onWoken(key: string, { context: workflow }: WorkflowState, moment: Moment): WorkflowEvent[] {
  const next = "sleep" in locate(workflow, key).step ? [completed(key, null)] : attempt(workflow, key, moment);
  return [{ type: "workflow.step.woke", data: { step: key } }, ...next];
}

export function callerOf(state: WorkflowState): Caller<WorkflowEvent> {
  const { context } = state;

  return {
    calls: context.calls,
    policy: context.policy,
    inputOf: (key) => inputOf(context, key),
    completed: (key, output) => [completed(key, output)],
    failed: (key, error, moment) => onFailed(state, key, { error }, moment),
  };
}

/** A debate hears only what was said before it began. */
function hasReaders({ definition: { steps, workflows = [] }, progress }: Workflow): boolean {
  const innerMayRead = workflows.some((inner) => inner.steps.some((step) => "agent" in step || "debate" in step));

  return steps.some((step) => {
    if ("debate" in step) return !progress.begun.get(step.id);
    return progress.outputs.get(step.id) === undefined && ("agent" in step || ("workflow" in step && innerMayRead));
  });
}

function completed(step: string, output: Json, trail?: Trail): WorkflowEvent {
  // Its child's own event has the rest.
  return {
    type: "workflow.step.completed",
    data: { step, output, trail: trail?.deeds?.length || trail?.findings?.length ? trail : undefined },
  };
}

function joined({ fans }: Workflow, step: string): WorkflowEvent {
  const { items, failures } = fans.get(step) as Fan;
  if (failures === 0) return { type: "workflow.step.joined", data: { step } };

  const error = { code: "items", message: `${failures} of its ${items.length} items failed.` };
  return { type: "workflow.step.failed", data: { step, error } };
}

function endPauses({ pauses }: Workflow): WorkflowEvent[] {
  const error = { code: "cancelled", message: "The run stopped while it was waiting." };

  return pauses.entries().flatMap(([step]): WorkflowEvent[] => [
    { type: "workflow.step.woke", data: { step } },
    { type: "workflow.step.failed", data: { step, error } },
  ]);
}

function end({ value, context: workflow }: WorkflowState): WorkflowEvent {
  const { definition, progress, failure } = workflow;
  const trail = trailOf(workflow);

  if (value === "cancelling") return { type: "workflow.cancelled", data: { trail } };
  if (failure && definition.replanner && mayBeMended(failure)) return { type: "workflow.replan.started", data: {} };

  if (failure) {
    const output = definition.isPlan || definition.onFailure === "continue" ? outputsOf(progress) : undefined;
    return { type: "workflow.failed", data: { error: failure, output, trail } };
  }

  try {
    return { type: "workflow.completed", data: { output: outputOf(workflow), trail } };
  } catch (cause) {
    const error = templateFailure("The workflow's output could not be rendered", cause);
    return { type: "workflow.failed", data: { error, trail } };
  }
}

function replanned({ value, context: workflow }: WorkflowState, ending: ChildEnding): WorkflowEvent {
  const trail = trailOf(workflow, ending.trail?.deeds);

  if (value === "cancelling") return { type: "workflow.cancelled", data: { trail } };
  if (ending.status === "completed") return { type: "workflow.completed", data: { output: ending.output, trail } };

  const message = `${workflow.failure?.message}\nA new plan did not mend that: ${ending.error.message}`;
  return { type: "workflow.failed", data: { error: { code: "replanned", message }, trail } };
}

function trailOf(workflow: Workflow, later: Deed[] = []): Trail | undefined {
  const findings = workflow.findings.length > 0 ? workflow.findings : undefined;
  return workflow.policy.deeds && { deeds: [...deedsOf(workflow), ...later], findings };
}
