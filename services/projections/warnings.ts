import { SEARCH_TOOL } from "../../commands/knowledge.ts";
import type { AgentDefinition, ModelFacts } from "../../events/definitions.ts";
import { isObject } from "../../events/json.ts";
import type { BareRunEvent } from "../../events/run-event.ts";

const LONGEST_CAUSE = 300;

/** The agents that a run may use, if this is its start. */
export function agentsIn(event: BareRunEvent): AgentDefinition[] {
  return leadersIn(event).flatMap((agent) => [agent, ...(agent.team ?? [])]);
}

function leadersIn({ type, data }: BareRunEvent): AgentDefinition[] {
  switch (type) {
    case "agent.started":
      return [data.definition];
    case "orchestrator.started":
      return [data.definition.planner, ...data.definition.agents];
    case "conversation.started":
      return [data.definition.reasoner, data.definition.coder];
    case "workflow.started":
      return [data.definition, ...(data.definition.workflows ?? [])].flatMap(({ agents, steps, healer, replanner }) => [
        ...agents,
        ...steps.flatMap((step) => ("debate" in step ? step.panel.members.map(({ agent }) => agent) : [])),
        ...[healer?.agent, replanner?.planner].flatMap((agent) => agent ?? []),
      ]);
    default:
      return [];
  }
}

/** What a person should know of an event, though the run goes on. */
export function warningsIn(event: BareRunEvent): string[] {
  const { type, data } = event;

  if (type === "agent.input.truncated") {
    const { model, sent, read } = data;
    const remedy = 'Give its server a larger window, or set its "window" under "models" in troupe.yaml.';
    return [`${model} read ${read} tokens of about ${sent}, so its server is probably dropping the start. ${remedy}`];
  }

  if (type === "agent.tool.failed" && data.isDown)
    return [
      `The optional tool ${data.tool} could not be used, and the run went on without it. ${data.error.message.split(" Go on without")[0]}`,
    ];
  if (type === "workflow.step.bypassed")
    return [
      `The optional step "${data.step}" failed, and the run went on without it: ${data.error.message.slice(0, LONGEST_CAUSE).toWellFormed()}`,
    ];
  if (type === "webhook.called" && data.error) return [`The webhook was not told of a wait: ${data.error.message}`];

  if (type === "agent.tool.completed" && data.tool === SEARCH_TOOL && isObject(data.output) && data.output.warning) {
    return [String(data.output.warning)];
  }
  if ("warning" in data && data.warning) return [data.warning];

  const agents = type.endsWith(".started") ? agentsIn(event) : [];
  if (agents.length === 0) return [];

  const absent = agents.flatMap(({ optional = [], tools }) =>
    optional
      .filter((name) => !tools.some((tool) => tool.name === name))
      .map((name) => `The optional tool ${name} is not in this project, or did not load. The run goes on without it.`),
  );
  const prices = unpricedIn(event).map(
    (model) =>
      `The price of ${model} is unknown, so the cost cap does not count it. Set its "price" under "models" in troupe.yaml.`,
  );
  const keys = factsIn(event).flatMap(([model, { flaw }]) => (flaw ? `${model} will be passed over. ${flaw}` : []));
  return [...new Set([...prices, ...keys, ...absent])];
}

export function unpricedIn(event: BareRunEvent): string[] {
  return factsIn(event).flatMap(([model, { price }]) => (price === null ? model : []));
}

function factsIn(event: BareRunEvent): [model: string, facts: ModelFacts][] {
  return agentsIn(event).flatMap((agent) => Object.entries(agent.facts ?? {}));
}
