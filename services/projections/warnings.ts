import type { AgentDefinition, ModelFacts } from "../../events/definitions.ts";
import type { RunEvent } from "./run-events.ts";

/** The agents that a run may use, if this is its start. */
export function agentsIn({ type, data }: RunEvent): AgentDefinition[] {
  if (type === "agent.started") return [data.definition];
  if (type === "workflow.started") return data.definition.agents;
  return type === "orchestrator.started" ? [data.definition.planner, ...data.definition.agents] : [];
}

/** What a person should know of an event, though the run goes on. */
export function warningsIn(event: RunEvent): string[] {
  if (event.type === "agent.input.truncated") {
    const { model, sent, read } = event.data;
    const remedy = 'Give its server a larger window, or set its "window" under "models" in troupe.yaml.';
    return [`${model} read ${read} tokens of about ${sent}, so its server is probably dropping the start. ${remedy}`];
  }

  if (agentsIn(event).length === 0) return [];

  const prices = unpricedIn(event).map(
    (model) =>
      `The price of ${model} is unknown, so the cost cap does not count it. Set its "price" under "models" in troupe.yaml.`,
  );
  const keys = factsIn(event).flatMap(([model, { flaw }]) => (flaw ? `${model} will be passed over. ${flaw}` : []));
  return [...new Set([...prices, ...keys])];
}

export function unpricedIn(event: RunEvent): string[] {
  return factsIn(event).flatMap(([model, { price }]) => (price === null ? model : []));
}

function factsIn(event: RunEvent): [model: string, facts: ModelFacts][] {
  return agentsIn(event).flatMap((agent) => Object.entries(agent.facts ?? {}));
}
