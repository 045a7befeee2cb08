// Beginning a step that is ready. What is rendered here is not recorded, unless later events depend on it.
import { isTooDeep, nestedPast } from "../../commands/nesting.ts";
import { suggest } from "../../commands/suggestion.ts";
import { Duration } from "../../events/duration.ts";
import { asText, isObject, type Json } from "../../events/json.ts";
import type { Step, StepOf } from "../../events/steps.ts";
import type { WorkflowEvent } from "../../events/workflow.ts";
import { repeatOf } from "../calls/deeds.ts";
import { ASK_USER, expiry, NO_QUESTION, question, requestId } from "../calls/requests.ts";
import type { Moment } from "../effects.ts";
import { schemaFlaw } from "../schemas/validator.ts";
import { nestedOf, optionsOf } from "./briefs.ts";
import { jobKey, locate, type Workflow } from "./context.ts";
import { holds, inputOf, readsItem, rendered } from "./inputs.ts";
import { giveUp, templateFailure } from "./setbacks.ts";

const MOST_ITEMS = 100_000;

/** The next move of the step at the head of the queue. */
export function advance(workflow: Workflow, step: Step, moment: Moment): WorkflowEvent[] {
  const { id, forEach, if: condition } = step;
  if (workflow.progress.blocked.get(id)) return [skipped(id, "needs")];

  const fan = forEach === undefined ? undefined : workflow.fans.get(id);
  const key = fan ? jobKey(id, fan.begun) : id;

  try {
    // A condition that names the item is for each item. Any other is for the whole step.
    const isDue = condition !== undefined && (forEach === undefined || readsItem(condition) === Boolean(fan));
    if (isDue && !holds(workflow, key, condition)) return [skipped(key, "if")];

    return forEach !== undefined && !fan
      ? [expanded(id, rendered(workflow, id, forEach))]
      : attempt(workflow, key, moment);
  } catch (error) {
    return [giveUp(workflow, key, templateFailure("it could not start", error))];
  }
}

/** It throws if the job cannot be made of its step. */
export function attempt(workflow: Workflow, key: string, moment: Moment): WorkflowEvent[] {
  const { step } = locate(workflow, key);
  const input = inputOf(workflow, key);
  const earlier = workflow.jobs.get(key)?.attempt;

  const started = (more: { tool?: string; agent?: string; mustAsk?: string } = {}): WorkflowEvent => ({
    type: "workflow.step.started",
    data: { step: key, attempt: earlier && earlier + 1, ...more },
  });

  if ("tool" in step) {
    const tool = workflow.definition.tools.find(({ name }) => name === step.tool);
    const begun = started({ tool: step.tool, mustAsk: tool && repeatOf(workflow.policy.deeds, tool, () => input) });
    return step.tool === ASK_USER.name ? [begun, question(key, questionIn(input), moment, step.timeout)] : [begun];
  }

  if ("agent" in step) return [started({ agent: agentNamedBy(workflow, key, step) })];
  if ("sleep" in step) return [started(), sleep(key, input, moment)];

  // These give back what they are given, so a chain of them could wrap a value without end.
  if (isTooDeep(input)) throw new Error(`its "with" is ${nestedPast()}`);
  if ("approval" in step) return [started(), approval(workflow, key, step, input, moment)];

  if ("debate" in step) optionsOf(workflow, key, step);
  else checkInput(workflow, step, input);
  return [started()];
}

function skipped(step: string, because: "if" | "needs"): WorkflowEvent {
  return { type: "workflow.step.skipped", data: { step, because } };
}

function expanded(step: string, items: Json): WorkflowEvent {
  if (!Array.isArray(items))
    throw new Error(`"for_each" gave ${JSON.stringify(items).slice(0, 60)}, which is not a list`);
  if (items.length > MOST_ITEMS)
    throw new Error(`"for_each" gave ${items.length} items, and the limit is ${MOST_ITEMS}`);

  return { type: "workflow.step.expanded", data: { step, items } };
}

function questionIn(input: Json): string {
  const text = isObject(input) ? asText(input.question ?? "") : "";
  if (text.trim() === "") throw new Error(NO_QUESTION.message);
  return text;
}

function agentNamedBy(workflow: Workflow, key: string, step: StepOf<"agent">): string {
  const { isPlan, agents } = workflow.definition;
  const name = isPlan ? step.agent : asText(rendered(workflow, key, step.agent));
  const known = agents.map((agent) => agent.name);

  if (known.includes(name)) return name;
  throw new Error(`"${name}" is not one of the agents that this workflow names.${suggest(name, known)}`);
}

function sleep(step: string, time: Json, { now }: Moment): WorkflowEvent {
  const { data: length } = Duration.safeParse(time);
  if (length === undefined) throw new Error(`"sleep" gave ${JSON.stringify(time)}, which is not a time such as 10m`);

  return { type: "workflow.step.paused", data: { step, until: now + length, reason: `Step "${step}" sleeps.` } };
}

function approval(
  workflow: Workflow,
  call: string,
  step: StepOf<"approval">,
  input: Json,
  moment: Moment,
): WorkflowEvent {
  const reason = asText(rendered(workflow, call, step.approval));
  const request = requestId(moment, call, reason, input);

  return {
    type: "approval.requested",
    data: { request, call, input, reason, role: step.role, expiresAt: expiry(step.timeout, moment) },
  };
}

function checkInput(workflow: Workflow, step: StepOf<"workflow">, input: Json): void {
  const schema = nestedOf(workflow, step).input;
  const flaw = schema && schemaFlaw(schema, input);
  if (flaw) throw new Error(`the input of workflow "${step.workflow}" does not fit: ${flaw}`);
}
