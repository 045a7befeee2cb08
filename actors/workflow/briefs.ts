// The command that starts each of a workflow's children.
import type { Motion } from "../../events/debate.ts";
import type { AgentDefinition, Healer } from "../../events/definitions.ts";
import type { Case, Patient } from "../../events/diagnosis.ts";
import { asText } from "../../events/json.ts";
import type { Deed, Policy } from "../../events/run.ts";
import type { Step, StepOf, WorkflowDefinition } from "../../events/steps.ts";
import { deedOf, deedsBrief } from "../calls/deeds.ts";
import { ASK_USER } from "../calls/requests.ts";
import { edited } from "../calls/state.ts";
import { assignment, type Launch, narrowed, paragraphs, quote } from "../runs/briefs.ts";
import type { Child } from "../runs/children.ts";
import { type Job, locate, REPLAN, type Workflow } from "./context.ts";
import { inputOf, rendered } from "./inputs.ts";
import { outputsOf } from "./progress.ts";

const MOST_OPTIONS = 100;

export function launchOf(workflow: Workflow, key: string, { told }: Child): Launch {
  const { definition, progress, messages } = workflow;
  const job = workflow.jobs.get(key);

  const policy: Policy = {
    ...workflow.policy,
    isUnderway: workflow.policy.isUnderway || progress.outputs.size > 0,
    deeds: [...(workflow.policy.deeds ?? []), ...(job?.deeds ?? [])],
    messages: messages.length > 0 ? messages.slice(0, told) : undefined,
  };
  if (key === REPLAN || !job) return replanning(workflow, policy);

  const { step } = locate(workflow, key);
  const input = inputOf(workflow, key);

  if (job.isDiagnosed && job.setback) {
    const { error, trail } = job.setback;
    const data: Case = {
      patient: patientOf(workflow, key, step, job),
      error,
      history: trail?.history,
      healer: definition.healer as Healer,
      mayReplan: definition.isPlan || definition.onFailure === "replan",
      timeout: step.timeout,
      policy,
    };
    return { type: "diagnosis.launch", data };
  }

  if ("workflow" in step) {
    const data = { workflow: step.workflow, input, definition: nestedOf(workflow, step), policy };
    return { type: "workflow.launch", data };
  }

  if ("debate" in step) {
    const options = optionsOf(workflow, key, step);
    const matter: Motion["matter"] = options ? { type: "election", options } : { type: "answer" };
    const data: Motion = { goal: asText(input), background: "", matter, definition: step.panel, policy };
    return { type: "debate.launch", data };
  }

  const task = paragraphs(
    asText(input),
    job.setback && `An earlier try at this failed.\n${quote("failure", job.setback.error.message)}`,
    deedsBrief(job.deeds),
  );
  return assignment(agentOf(workflow, step, job), task, policy);
}

export function nestedOf({ definition: { workflows = [] } }: Workflow, step: StepOf<"workflow">): WorkflowDefinition {
  const found = workflows.find(({ name }) => name === step.workflow);
  if (!found) throw new Error(`there is no workflow "${step.workflow}"`);

  return found.steps.some((inner) => "workflow" in inner) ? { ...found, workflows } : found;
}

export function optionsOf(workflow: Workflow, key: string, step: StepOf<"debate">): string[] | undefined {
  if (step.options === undefined) return undefined;

  const options = rendered(workflow, key, step.options);
  if (Array.isArray(options) && options.length > 0 && options.length <= MOST_OPTIONS)
    return [...new Set(options.map(asText))];
  throw new Error(`"options" must be a list of 1 to ${MOST_OPTIONS}`);
}

export function deedsOf(workflow: Workflow): Deed[] {
  return workflow.deeds.entries().flatMap(([key, done]) => {
    if (Array.isArray(done)) return done;

    const { tool } = locate(workflow, key).step as StepOf<"tool">;
    return deedOf(tool, edited(inputOf(workflow, key), done.edit));
  });
}

function agentOf({ definition }: Workflow, step: Step, job: Job): AgentDefinition {
  const agent = definition.agents.find(({ name }) => name === job.agent);
  if (!agent) throw new Error(`there is no agent "${job.agent}"`);

  const { tools, topic } = step as StepOf<"agent">;
  const own = topic === undefined ? agent : { ...agent, memory: { topic } };
  return tools ? narrowed(own, ({ name }) => tools.includes(name)) : own;
}

/** Only a tool that the workflow names and that changes nothing may stand in for another. */
function patientOf(workflow: Workflow, key: string, step: Step, job: Job): Patient {
  const input = inputOf(workflow, key);
  if (!("tool" in step)) return { type: "agent", definition: agentOf(workflow, step, job), task: asText(input) };

  const tools = workflow.definition.tools.filter(
    ({ name, readOnly }) => name === step.tool || (readOnly && name !== ASK_USER.name),
  );
  return { type: "tool", tool: step.tool, input, tools };
}

function replanning(workflow: Workflow, policy: Policy): Launch {
  const { definition, input, progress, failure } = workflow;
  const finished = outputsOf(progress);

  const goal = paragraphs(
    `The workflow "${definition.name}" has failed part of the way through. Finish its work by other means.`,
    quote("workflow", { description: definition.description, input, output: definition.output }),
    quote("finished_steps", finished),
    quote(
      "unfinished_steps",
      definition.steps.filter(({ id }) => !Object.hasOwn(finished, id)),
    ),
    quote("failure", failure?.message),
  );

  const deeds = [...(policy.deeds ?? []), ...deedsOf(workflow)];
  return {
    type: "orchestrator.launch",
    data: { goal, definition: definition.replanner, policy: { ...policy, deeds } },
  };
}
