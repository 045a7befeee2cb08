// The command that starts the child of each stage.
import type { Motion } from "../../events/debate.ts";
import type { AgentDefinition, PlanRules } from "../../events/definitions.ts";
import { type Opinion, type Plan, PlanOrLack } from "../../events/plan.ts";
import type { Step, WorkflowDefinition } from "../../events/steps.ts";
import { deedsBrief } from "../calls/deeds.ts";
import { asPlanner } from "../plans/plan.ts";
import { asReviewer } from "../plans/verdict.ts";
import { assignment, type Launch, paragraphs, quote, reachOf } from "../runs/briefs.ts";
import { memoriesBrief } from "../runs/memory.ts";
import { answerSchema } from "../schemas/validator.ts";
import { lessonsBrief } from "./learning.ts";
import type { Mission, Orchestrator, Stage } from "./machine.ts";

const STEPS_AT_ONCE = 8;

type Brief = (mission: Mission, orchestrator: Orchestrator) => Launch;

export const BRIEFS: Record<Stage, Brief> = {
  plan(mission, orchestrator) {
    const ask =
      orchestrator.setbacks.length > 0 ? "The last plan failed. Plan only what is left to do." : "Plan this goal.";
    const task = paragraphs(
      ask,
      quote("goal", mission.goal),
      background(mission, orchestrator),
      memoriesBrief(orchestrator.memories),
    );

    const planner = asPlanner(mission.definition.planner, rules(mission, orchestrator));
    const output = mayLack(mission, orchestrator) ? answerSchema(PlanOrLack) : planner.output;
    return assignment({ ...planner, output }, task, mission.policy);
  },

  generate({ goal, definition, policy }, { needs }) {
    const task = paragraphs(
      "Write a tool for this.",
      quote("need", needs.at(-1)?.need),
      quote("goal_that_needs_it", goal),
    );
    return assignment(definition.generator?.agent as AgentDefinition, task, policy);
  },

  review(mission, orchestrator) {
    const task = paragraphs(
      "Review this plan.",
      quote("goal", mission.goal),
      background(mission, orchestrator),
      quote("plan", orchestrator.plan),
    );

    return assignment(asReviewer(mission.definition.reviewer), task, mission.policy);
  },

  debate(mission, orchestrator) {
    const data: Motion = {
      goal: mission.goal,
      background: background(mission, orchestrator),
      matter: {
        type: "plan",
        plan: orchestrator.plan as Plan,
        reviews: { security: orchestrator.review as Opinion },
        rules: rules(mission, orchestrator),
      },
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

  learn: lessonsBrief,
};

export function mayLack({ definition }: Mission, { needs, isPluginRefused }: Orchestrator): boolean {
  return !isPluginRefused && needs.length < (definition.generator?.most ?? 0);
}

function setbacksOf({ setbacks, deeds, stage }: Orchestrator): string {
  const failures = setbacks.map(({ message }) => message);
  return paragraphs(failures.length > 0 && quote("failures", failures), stage !== "answer" && deedsBrief(deeds));
}

function background({ definition }: Mission, orchestrator: Orchestrator): string {
  const tools = definition.worker.tools.map(({ name, description, readOnly }) => ({ name, description, readOnly }));
  const agents = definition.agents.map((agent) => ({
    name: agent.name,
    description: agent.description ?? agent.instructions,
    tools: reachOf(agent),
    // It runs whatever tools the step is given, so the reviewers must know of it.
    thenRuns: agent.until?.command,
  }));

  const unmade = orchestrator.needs.filter(({ failure }) => failure !== undefined);

  return paragraphs(
    quote("tools", tools),
    definition.worker.knowledge?.length ? quote("knowledge_bases", definition.worker.knowledge) : false,
    agents.length > 0 && quote("agents", agents),
    unmade.length > 0 && quote("tools_that_could_not_be_made", unmade),
    orchestrator.isPluginRefused === true &&
      "A person did not approve a new tool, so no more will be made for this goal.",
    orchestrator.setbacks.length > 0 && quote("finished_steps", orchestrator.outputs),
    setbacksOf(orchestrator),
  );
}

function rules({ definition }: Mission, { outputs }: Orchestrator): PlanRules {
  return {
    tools: reachOf(definition.worker),
    agents: definition.agents.map((agent) => ({ name: agent.name, tools: reachOf(agent) })),
    finished: Object.keys(outputs),
  };
}

/** A step gets only the tools that the approved plan names. Otherwise a veto would bind nothing. */
function workflowOf(
  { goal, definition }: Mission,
  { plan, outputs, deeds, setbacks }: Orchestrator,
): WorkflowDefinition {
  const isFinished = (id: string): boolean => Object.hasOwn(outputs, id);

  const steps = (plan as Plan).steps.map(({ id, task, needs, tools, agent }): Step => {
    const given = needs.filter(isFinished).map((need) => [need, outputs[need]]);

    return {
      id,
      needs: [...new Set(needs)].filter((need) => !isFinished(need)),
      agent: agent || definition.worker.name,
      tools,
      topic: definition.learner && task,
      // After a plan has failed, one more failure is not the first.
      diagnose: setbacks.length > 0 || undefined,
      task: paragraphs(
        task,
        `This is one step towards a larger goal. Do this step only.\n${quote("goal", goal)}`,
        given.length > 0 && quote("results_of_earlier_plans", Object.fromEntries(given)),
        deedsBrief(deeds),
      ),
    };
  });

  const agents = [definition.worker, ...definition.agents]
    .filter(({ name }) => steps.some((step) => "agent" in step && step.agent === name))
    .map((agent): AgentDefinition => ({ ...agent, check: { type: "report" } }));

  const { healer } = definition;
  return {
    name: "plan",
    isPlan: true,
    concurrency: STEPS_AT_ONCE,
    onFailure: "stop",
    steps,
    tools: [],
    agents,
    healer,
  };
}
