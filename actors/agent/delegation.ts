// Agents as the tools of an agent.
import type { ToolOffer } from "../../commands/model.ts";
import type { AgentDefinition } from "../../events/definitions.ts";
import type { AgentContext } from "./context.ts";
import { timeTaken } from "./limits.ts";

const TASK = {
  type: "object",
  properties: { task: { type: "string", description: "All that it must know. It does not see this conversation." } },
  required: ["task"],
  additionalProperties: false,
};

/** The agents that it may hand work to. At the greatest depth there are none. */
export function teamOf({ agents, team = [], limits }: AgentDefinition): AgentDefinition[] {
  return agents && limits.depth !== 0 ? team.filter(({ name }) => agents.includes(name)) : [];
}

export function offerOf({ name, description, instructions }: AgentDefinition): ToolOffer {
  return { name, description: `Hand a task to the ${name} agent. ${description ?? instructions}`, input: TASK };
}

/** A sub-agent may use no more than its parent has left. The calls of one reply share the tokens. */
export function delegateOf(parent: AgentContext, name: string, now: number): AgentDefinition {
  const { team, healer, limits } = parent.definition;
  const member = teamOf(parent.definition).find((each) => each.name === name);
  if (!member) throw new Error(`there is no sub-agent "${name}"`);

  const within = (key: "time" | "tokens" | "depth" | "width", left: (limit: number) => number): number | undefined => {
    const [own, above] = [member.limits[key], limits[key]];
    return above === undefined ? own : Math.min(own ?? above, Math.max(0, Math.floor(left(above))));
  };

  const inherited = {
    time: within("time", (time) => time - timeTaken(parent, now)),
    tokens: within("tokens", (tokens) => (tokens - parent.tokens) / parent.requested.size),
    depth: within("depth", (depth) => depth - 1),
    width: within("width", (width) => width),
  };
  return { ...member, team, healer, limits: { ...member.limits, ...inherited } };
}
