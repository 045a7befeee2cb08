// What a fork changes in its agents.
import { revisionFor } from "../../actors/agent/recast.ts";
import type { ForkRequest } from "../../commands/fork.ts";
import { Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import type { Recast, Revision } from "../../events/fork.ts";
import type { Json } from "../../events/json.ts";
import { type CastingParts, cast } from "../dispatch/casting.ts";
import { agentsIn, forkIn } from "../history/agents.ts";
import type { History } from "../history/history.ts";
import { type Scrub, scrubbedJson } from "../kernel/plain.ts";
import type { Beat } from "./story.ts";

const BLANK = { instructions: "", models: [], tools: [], limits: { turns: 0 } };

export interface Change {
  agent: string;
  revision: Revision;
}

/** It is on top of whatever its original had changed. */
export async function recastFor(
  { model, maxCost }: ForkRequest,
  change: Change | undefined,
  history: History,
  parts: CastingParts & { scrub: Scrub },
): Promise<Recast | undefined> {
  const recast = { ...forkIn(history)?.recast };

  if (model !== undefined) {
    const { models, facts } = await cast({ ...BLANK, name: "" }, { model, maxCost }, parts);
    Object.assign(recast, { models, facts });
  }

  if (change) {
    // It is kept in each stream's origin, which no event's scrubbing reaches.
    const { agent } = change;
    const revision: Revision = JSON.parse(scrubbedJson(change.revision, parts.scrub));
    recast.agents = { ...recast.agents, [agent]: { ...revisionFor(agent, recast.agents), ...revision } };
  }

  return Object.keys(recast).length > 0 ? recast : undefined;
}

/** For a request that gives a prompt or instructions. */
export async function retold(
  name: string,
  { prompt, instructions = "" }: ForkRequest,
  parts: CastingParts,
): Promise<Revision> {
  const draft = prompt === undefined ? undefined : { prompt: parts.project.prompts.get(prompt), given: {} };
  const told = await parts.prompts.agent({ ...BLANK, name, instructions, draft });

  return { instructions: told.instructions, prompt: (told.prompt as Json | undefined) ?? null };
}

/** The one that is named, or else the one that the event befell. */
export function agentFor({ agent }: ForkRequest, history: History, event: Beat | undefined): string {
  const names = [...new Set(agentsIn(history).map(({ name }) => name))];
  const name = agent ?? event?.agent?.name;
  if (name !== undefined && names.includes(name)) return name;

  if (names.length === 0) throw new Problem("invalid", "That run has no agent that could change.");
  if (name !== undefined) throw new Problem("invalid", `That run has no agent "${name}".${suggest(name, names)}`);
  throw new Problem("invalid", `Event ${event?.n} is not an agent's. Name the one to change: ${names.join(", ")}.`);
}
