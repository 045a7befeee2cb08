import { recast } from "../../actors/agent/recast.ts";
import type { Letter } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { toolsetOf } from "../../commands/tool.ts";
import type { Listing } from "../../commands/toolset.ts";
import type { AgentDefinition } from "../../events/definitions.ts";
import { messageOf } from "../../events/failure.ts";
import type { Bases } from "../knowledge/bases.ts";
import { settingsOf, unpriced } from "../models/facts.ts";
import type { Models } from "../models/models.ts";
import { providerOf } from "../models/providers.ts";
import { modelsIn } from "../project/fields.ts";
import type { Project } from "../project/project.ts";
import type { ProjectAgent } from "../prompts/prompt.ts";
import type { PromptRenderer } from "../prompts/renderer.ts";
import { resolved } from "../toolsets/listing.ts";

const MOST_MODELS = 100;

export interface CastingParts {
  project: Project;
  /** Without this, agents are given no models, as for a replay. */
  models?: Models;
  prompts: PromptRenderer;
  listing: Listing;
  bases: Pick<Bases, "list">;
}

/** What a start command says that bears on its agents. */
export interface Wishes {
  model?: string | string[];
  maxCost?: number;
  images?: unknown[];
}

/** Gives an agent all that its run keeps: its prompts, its models, and what is known of them. */
export async function cast(draft: ProjectAgent, wishes: Wishes, parts: CastingParts): Promise<AgentDefinition> {
  const { project, models, prompts } = parts;
  const agent = await equipped(draft, parts);
  const { instructions: compactor } = await prompts.role("compactor");
  if (!models) return { ...(await prompts.agent(agent)), compactor };

  const names = await modelsFor(agent, wishes, project, models);

  // One that has no key is passed over when the run needs it, so long as another has.
  const flaws = await Promise.all(names.map((name) => models.ensure(name).catch((error: Error) => error)));
  if (flaws.every(Boolean)) throw flaws[0];

  const facts = await Promise.all(
    names.map(async (name, index) => [name, { ...(await models.factsOf(name)), flaw: flaws[index]?.message }] as const),
  );

  // Only the default cap may have a hole in it.
  const [unknown] = facts.find(([, { price }]) => price === null) ?? [];
  const isCapChosen = (wishes.maxCost ?? agent.limits.cost ?? project.settings.limits.cost) !== undefined;
  if (unknown && isCapChosen) throw unpriced(unknown);

  return { ...(await prompts.agent(agent)), compactor, models: names, facts: Object.fromEntries(facts) };
}

export function goOnWithout(error: unknown, { warnings }: Project): void {
  const warning = `${messageOf(error)} The run goes on without it.`;
  if (!warnings.includes(warning)) warnings.push(warning);
}

/** Asks its toolsets what they have. All the tools of an optional one are optional. */
async function equipped(agent: ProjectAgent, { listing, project }: CastingParts): Promise<ProjectAgent> {
  const { optional } = agent;

  const tools = await resolved(agent.tools, listing, (name, error) => {
    if (!optional?.includes(name)) throw error;
    goOnWithout(error, project);
  });

  const members = tools.flatMap(({ name }) => (optional?.includes(toolsetOf(name) ?? "") ? name : []));
  return {
    ...agent,
    tools,
    optional: optional && [...optional.filter((name) => toolsetOf(name) !== name), ...members],
  };
}

/** An agent that starts in a fork gets the fork's model and instructions, whatever its parent remembers. */
export function recastLetter(letter: Letter): Letter {
  if (letter.type !== "command" || letter.command.type !== "agent.launch") return letter;

  const changes = letter.origin?.fork?.recast;
  const data = letter.command.data as { definition: AgentDefinition };
  if (!changes) return letter;

  return { ...letter, command: { ...letter.command, data: { ...data, definition: recast(data.definition, changes) } } };
}

/** Those of the command, else the agent's own, else the settings'. */
async function modelsFor(
  agent: ProjectAgent,
  { model, images }: Wishes,
  project: Project,
  models: Models,
): Promise<string[]> {
  const named = [modelsIn(model), agent.models].find((list) => list.length > 0);
  const listed = [...new Set(named ?? (await models.defaults.get()))];
  if (listed.length > MOST_MODELS) {
    throw new Problem("invalid", `${listed.length} models are named, which is over the limit of ${MOST_MODELS}.`);
  }
  for (const name of listed) providerOf(name, project);

  const able = images?.length ? listed.filter((name) => settingsOf(name, project).images !== false) : listed;
  if (able.length > 0) return able;

  throw new Problem("invalid", `The settings say that ${listed.join(" and ")} cannot read images.`);
}
