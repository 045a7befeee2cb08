// The command that starts the child of each stage.
import type { Motion } from "../../events/debate.ts";
import type { AgentStep, PlanRules, ToolDefinition, WorkflowDefinition } from "../../events/definitions.ts";
import { mapLeaves } from "../../events/json.ts";
import type { Opinion, Plan } from "../../events/plan.ts";
import type { Deed } from "../../events/run.ts";
import { asPlanner } from "../plans/plan.ts";
import { asReviewer } from "../plans/verdict.ts";
import { assignment, paragraphs, quote } from "../runs/briefs.ts";
import type { Mission, Orchestrator, Stage } from "./machine.ts";

const STEPS_AT_ONCE = 8;
/** Of each argument of a call that was already made. */
const MOST_QUOTED = 300;

type Brief = (mission: Mission, orchestrator: Orchestrator) => { type: string; data: unknown };

export const BRIEFS: Record<Stage, Brief> = {
  plan(mission, orchestrator) {
    const ask =
      orchestrator.setbacks.length > 0 ? "The last plan failed. Plan only what is left to do." : "Plan this goal.";
    const task = paragraphs(ask, quote("goal", mission.goal), background(mission, orchestrator));

    return assignment(asPlanner(mission.definition.planner, rules(mission, orchestrator)), task, mission.policy);
  },

  review(mission, orchestrator) {
    const task = paragraphs(
      "Review this plan.",
      quote("goal", mission.goal),
      background(mission, orchestrator),
      quote("plan", orchestrator.plan),
    );

    return assignment(asReviewer(mission.definition.debate.members.security), task, mission.policy);
  },

  debate(mission, orchestrator) {
    const data: Motion = {
      goal: mission.goal,
      background: background(mission, orchestrator),
      plan: orchestrator.plan as Plan,
      review: orchestrator.review as Opinion,
      rules: rules(mission, orchestrator),
      definition: mission.definition.debate,
      policy: mission.policy,
    };

    return { type: "debate.launch", data };
  },

  execute(mission, orchestrator) {
    const definition = workflowOf(mission, orchestrator);
    const policy = { ...mission.policy, deeds: orchestrator.deeds };
    return { type: "workflow.launch", data: { workflow: definition.name, input: {}, definition, policy } };
  },

  answer({ goal, definition, policy }, orchestrator) {
    const task = paragraphs(
      "The work is done. Answer the person who set this goal.",
      quote("goal", goal),
      quote("results_of_steps", orchestrator.outputs),
      setbacksOf(orchestrator),
    );

    return assignment(definition.reporter, task, policy);
  },
};

function setbacksOf({ setbacks, deeds }: Orchestrator): string {
  const failures = setbacks.map(({ message }) => message);
  return paragraphs(failures.length > 0 && quote("failures", failures), deedsOf(deeds));
}

function deedsOf(deeds: Deed[]): string | false {
  const shortened = mapLeaves(deeds, (leaf) => (typeof leaf === "string" ? leaf.slice(0, MOST_QUOTED) : leaf));
  return (
    deeds.length > 0 &&
    `Failed steps had already made these calls. Do not repeat them.\n${quote("calls_already_made", shortened)}`
  );
}

function background({ definition }: Mission, orchestrator: Orchestrator): string {
  const tools = definition.worker.tools.map(({ name, description, readOnly }) => ({ name, description, readOnly }));
  const agents = definition.agents.map(({ name, description, instructions, tools }) => ({
    name,
    description: description ?? instructions,
    tools: namesOf(tools),
  }));

  return paragraphs(
    quote("tools", tools),
    agents.length > 0 && quote("agents", agents),
    orchestrator.setbacks.length > 0 && quote("finished_steps", orchestrator.outputs),
    setbacksOf(orchestrator),
  );
}

function rules({ definition }: Mission, { outputs }: Orchestrator): PlanRules {
  return {
    tools: namesOf(definition.worker.tools),
    agents: definition.agents.map(({ name, tools }) => ({ name, tools: namesOf(tools) })),
    finished: Object.keys(outputs),
  };
}

/** A step gets only the tools that the approved plan names. Otherwise a veto would bind nothing. */
function workflowOf({ goal, definition }: Mission, { plan, outputs, deeds }: Orchestrator): WorkflowDefinition {
  const isFinished = (id: string): boolean => Object.hasOwn(outputs, id);

  const steps = (plan as Plan).steps.map(({ id, task, needs, tools, agent }): AgentStep => {
    const given = needs.filter(isFinished).map((need) => [need, outputs[need]]);

    return {
      id,
      needs: [...new Set(needs)].filter((need) => !isFinished(need)),
      agent: agent || definition.worker.name,
      tools,
      task: paragraphs(
        task,
        `This is one step towards a larger goal. Do this step only.\n${quote("goal", goal)}`,
        given.length > 0 && quote("results_of_earlier_plans", Object.fromEntries(given)),
        deedsOf(deeds),
      ),
    };
  });

  const agents = [definition.worker, ...definition.agents]
    .filter(({ name }) => steps.some((step) => step.agent === name))
    .map((agent) => ({ ...agent, check: { type: "report" as const } }));

  return { name: "plan", isPlan: true, concurrency: STEPS_AT_ONCE, steps, tools: [], agents };
}

function namesOf(tools: ToolDefinition[]): string[] {
  return tools.map(({ name }) => name);
}
