// What a workflow does when a job fails: wait, try again, diagnose, go round it, or give it up.
import { formatDuration } from "../../events/duration.ts";
import { type Failure, messageOf } from "../../events/failure.ts";
import type { Trail } from "../../events/run.ts";
import type { Step } from "../../events/steps.ts";
import type { WorkflowEvent } from "../../events/workflow.ts";
import type { Moment } from "../effects.ts";
import { isRefusal, keepsFailing, MOST_DIAGNOSES, mayBeMended } from "../runs/setbacks.ts";
import { type Job, locate, type Workflow } from "./context.ts";
import type { WorkflowState } from "./machine.ts";

const LONGEST_BACKOFF = 60 * 60_000;

export function onFailed(
  { value, context: workflow }: WorkflowState,
  key: string,
  { error, trail }: { error: Failure; trail?: Trail },
  { now }: Moment,
): WorkflowEvent[] {
  if (value !== "running") return [{ type: "workflow.step.failed", data: { step: key, error, trail } }];

  const { step } = locate(workflow, key);
  const job = workflow.jobs.get(key) as Job;
  const wait = job.isDiagnosed ? undefined : waitBeforeRetry(step, job, error);

  if (wait !== undefined) {
    const reason = `Step "${key}" is tried again after ${formatDuration(wait)}. ${error.message}`;
    return [
      { type: "workflow.try.failed", data: { step: key, error, trail } },
      {
        type: "workflow.step.paused",
        data: { step: key, until: now + wait, reason, isCooldown: error.code === "cooling" },
      },
    ];
  }

  if (needsDiagnosis(workflow, step, job, error))
    return [{ type: "diagnosis.requested", data: { call: key, error, trail } }];
  return [giveUp(workflow, key, error, trail)];
}

/** To do without a call that was refused is to obey. A child that was refused may be the gate of what follows. */
export function giveUp(workflow: Workflow, key: string, error: Failure, trail?: Trail): WorkflowEvent {
  const { step } = locate(workflow, key);
  const isBypassed = step.isOptional && ("tool" in step || !isRefusal(error));

  return { type: isBypassed ? "workflow.step.bypassed" : "workflow.step.failed", data: { step: key, error, trail } };
}

export function templateFailure(subject: string, error: unknown): Failure {
  return { code: "template", message: `${subject}: ${messageOf(error).replace(/[^.?]$/, "$&.")}` };
}

/** A cooldown is slept out, as a provider's is, unless the step can be done without. */
function waitBeforeRetry({ retry, isOptional }: Step, { failures }: Job, error: Failure): number | undefined {
  if (error.code === "cooling") return isOptional ? undefined : (error.retryAfter ?? 0);
  if (!retry || failures >= retry.times || !mayBeMended(error)) return undefined;

  return Math.max(retry.wait, Math.min(retry.wait * 2 ** failures, LONGEST_BACKOFF));
}

function needsDiagnosis({ definition, diagnoses }: Workflow, step: Step, job: Job, error: Failure): boolean {
  if (!definition.healer || job.isDiagnosed || diagnoses >= MOST_DIAGNOSES) return false;

  // Asking for a diagnosis is as good as saying that the step has failed before.
  if (step.diagnose !== undefined) return step.diagnose && keepsFailing(error, 2);
  return "agent" in step && !step.isOptional && keepsFailing(error, job.failures + 1);
}
