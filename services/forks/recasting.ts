import type { ForkRequest } from "../../commands/fork.ts";
import { Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import type { Recast } from "../../events/fork.ts";
import { type CastingParts, cast } from "../dispatch/casting.ts";
import { agentsIn } from "../history/agents.ts";
import type { History } from "../history/history.ts";
import type { Move } from "../history/moves.ts";

const BLANK = { instructions: "", models: [], tools: [], limits: { turns: 0 } };

/** What a fork changes in its agents, on top of whatever its original had changed. */
export async function recastFor(
  asked: ForkRequest,
  history: History,
  move: Move,
  parts: CastingParts,
): Promise<Recast | undefined> {
  const { model, maxCost, prompt, instructions } = asked;
  const recast = { ...history.commits[0]?.origin?.fork?.recast };

  if (model !== undefined) {
    const { models, facts } = await cast({ ...BLANK, name: "" }, { model, maxCost }, parts);
    Object.assign(recast, { models, facts });
  }

  if (prompt !== undefined || instructions !== undefined) {
    const name = agentFor(asked, history, move);
    const draft = prompt === undefined ? undefined : { prompt: parts.project.prompts.get(prompt), given: {} };
    const told = await parts.prompts.agent({ ...BLANK, name, instructions: instructions ?? "", draft });

    recast.instructions = { ...recast.instructions, [name]: { instructions: told.instructions, prompt: told.prompt } };
  }

  return Object.keys(recast).length > 0 ? recast : undefined;
}

function agentFor({ agent, at }: ForkRequest, history: History, { commit, after }: Move): string {
  const names = [...new Set(agentsIn(history).map(({ name }) => name))];
  const name = agent ?? (commit.kind === "agent" ? after.state.context.definition.name : undefined);
  if (name !== undefined && names.includes(name)) return name;

  if (names.length === 0) throw new Problem("invalid", "That run has no agent whose instructions could change.");
  if (name !== undefined) throw new Problem("invalid", `That run has no agent "${name}".${suggest(name, names)}`);
  throw new Problem("invalid", `Event ${at} is not an agent's. Name the one to change: ${names.join(", ")}.`);
}
