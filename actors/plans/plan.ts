import { suggest } from "../../commands/suggestion.ts";
import type { AgentDefinition, PlanRules } from "../../events/definitions.ts";
import { MOST_PLAN_STEPS, Plan } from "../../events/plan.ts";
import { answerSchema } from "../schemas/validator.ts";
import { graphFlaw } from "./graph.ts";

/** The same agent, held to answering with a sound plan. */
export function asPlanner(agent: AgentDefinition, rules: PlanRules): AgentDefinition {
  return { ...agent, output: answerSchema(Plan), check: { type: "plan", rules } };
}

/** The first reason why a plan cannot run. */
export function planFlaw({ steps }: Plan, rules: PlanRules): string | undefined {
  if (steps.length > MOST_PLAN_STEPS) return `a plan may have at most ${MOST_PLAN_STEPS} steps.`;
  return graphFlaw(steps, rules.finished)?.message ?? steps.map((step) => stepFlaw(step, rules)).find(Boolean);
}

function stepFlaw({ id, agent, tools }: Plan["steps"][number], rules: PlanRules): string | undefined {
  const offered = agent ? rules.agents.find(({ name }) => name === agent)?.tools : rules.tools;
  if (!offered) {
    const hint =
      suggest(
        agent ?? "",
        rules.agents.map(({ name }) => name),
      ) || ' Leave "agent" out.';
    return `step "${id}" names the agent "${agent}", which does not exist.${hint}`;
  }

  const unknown = tools.find((tool) => !offered.includes(tool));
  if (unknown === undefined) return undefined;

  const cause = agent ? `which the agent "${agent}" does not have` : "which does not exist";
  return `step "${id}" names the tool "${unknown}", ${cause}.${suggest(unknown, offered)}`;
}
