import type { Outcome } from "../../commands/letter.ts";
import type { WorkflowCommand } from "../../commands/workflow.ts";
import type { Step } from "../../events/definitions.ts";
import { type Failure, messageOf } from "../../events/failure.ts";
import type { Json } from "../../events/json.ts";
import type { WorkflowEvent } from "../../events/workflow.ts";
import type { Refusal } from "../define.ts";
import { cancel, childEnding, restart } from "../runs/lifecycle.ts";
import { onAnswer, withdrawApprovals } from "../tool-calls/decide.ts";
import type { Caller } from "../tool-calls/state.ts";
import { inputOf, outputOf } from "./inputs.ts";
import type { Workflow, WorkflowState } from "./machine.ts";
import { nextReady, outputsOf } from "./progress.ts";

export function decide(state: WorkflowState, command: WorkflowCommand): WorkflowEvent[] | Refusal {
  const { definition, input } = state.context;

  switch (command.type) {
    case "workflow.launch":
      if (state.value === "idle") return [{ type: "workflow.started", data: command.data }];
      return restart(state, [definition.name, input], [command.data.workflow, command.data.input]);

    case "run.cancel":
      return cancel(state);

    default:
      return onAnswer(callerOf(state), command, state.value === "cancelling");
  }
}

export function proceed(state: WorkflowState): WorkflowEvent[] {
  const { definition, progress, calls, children, failure, deeds } = state.context;
  const running = calls.size + children.size;

  if (state.value === "idle") return [];

  if (state.value === "running") {
    const step = running < definition.concurrency ? nextReady(progress) : undefined;
    if (step) return [start(state.context, step)];
    return running === 0 ? [complete(state.context)] : [];
  }

  if (running > 0) return withdrawApprovals(callerOf(state));
  if (state.value === "cancelling" || !failure) return [{ type: "workflow.cancelled", data: {} }];

  const output = definition.isPlan ? { outputs: outputsOf(progress), deeds } : undefined;
  return [{ type: "workflow.failed", data: { error: failure, output } }];
}

export function onAgentEnded(step: string, outcome: Outcome): WorkflowEvent[] {
  const ending = childEnding(outcome);
  if (ending.status === "completed") return [completed(step, ending.output)];

  return [{ type: "workflow.step.failed", data: { step, error: ending.error, output: ending.output ?? undefined } }];
}

export function callerOf({ context }: WorkflowState): Caller<WorkflowEvent> {
  return {
    calls: context.calls,
    policy: context.policy,
    inputOf: (step) => inputOf(context, context.progress.steps.get(step) as Step),
    completed,
    failed,
  };
}

/** The input is not recorded, since it only repeats the history. It is rendered here to learn that it can be. */
function start(workflow: Workflow, step: Step): WorkflowEvent {
  try {
    inputOf(workflow, step);
  } catch (error) {
    return failed(step.id, templateFailure("its input", error));
  }

  const doer = "tool" in step ? { tool: step.tool } : { agent: step.agent };
  return { type: "workflow.step.started", data: { step: step.id, ...doer } };
}

function complete(workflow: Workflow): WorkflowEvent {
  try {
    return { type: "workflow.completed", data: { output: outputOf(workflow) } };
  } catch (error) {
    return { type: "workflow.failed", data: { error: templateFailure("The workflow's output", error) } };
  }
}

function templateFailure(subject: string, error: unknown): Failure {
  return { code: "template", message: `${subject} could not be rendered: ${messageOf(error)}.` };
}

function completed(step: string, output: Json): WorkflowEvent {
  return { type: "workflow.step.completed", data: { step, output } };
}

function failed(step: string, error: Failure): WorkflowEvent {
  return { type: "workflow.step.failed", data: { step, error } };
}
