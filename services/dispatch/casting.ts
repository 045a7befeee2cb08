import { Problem } from "../../commands/problem.ts";
import type { AgentDefinition } from "../../events/definitions.ts";
import { settingsOf, unpriced } from "../models/facts.ts";
import type { Models } from "../models/models.ts";
import { providerOf } from "../models/providers.ts";
import { modelsIn } from "../project/fields.ts";
import type { Project } from "../project/project.ts";
import type { DraftAgent } from "../prompts/prompt.ts";
import type { PromptRenderer } from "../prompts/renderer.ts";

export interface CastingParts {
  project: Project;
  models: Models;
  prompts: PromptRenderer;
}

/** What a start command says that bears on its agents. */
export interface Wishes {
  model?: string | string[];
  maxCost?: number;
  images?: unknown[];
}

/** Gives an agent all that its run keeps: its prompts, its models, and what is known of them. */
export async function cast(agent: DraftAgent, wishes: Wishes, parts: CastingParts): Promise<AgentDefinition> {
  const { project, models, prompts } = parts;
  const names = await modelsFor(agent, wishes, parts);
  const facts = await Promise.all(names.map(async (name) => [name, await models.factsOf(name)] as const));

  // Only the default cap may have a hole in it.
  const [unknown] = facts.find(([, { price }]) => price === null) ?? [];
  if (unknown && (wishes.maxCost ?? agent.limits.cost ?? project.settings.limits.cost) !== undefined)
    throw unpriced(unknown);

  const { instructions: compactor } = await prompts.role("compactor");
  return { ...(await prompts.agent(agent)), compactor, models: names, facts: Object.fromEntries(facts) };
}

/** Those of the command, else the agent's own, else the settings'. One that has no key is passed over when it runs. */
async function modelsFor(
  agent: DraftAgent,
  { model, images }: Wishes,
  { project, models }: CastingParts,
): Promise<string[]> {
  const named = [modelsIn(model), agent.models].find((list) => list.length > 0);
  const listed = [...new Set(named ?? (await models.defaults.get()))];
  for (const name of listed) providerOf(name, project);

  const able = images?.length ? listed.filter((name) => settingsOf(name, project).images !== false) : listed;
  if (able.length === 0)
    throw new Problem("invalid", `The settings say that ${listed.join(" and ")} cannot read images.`);

  await Promise.any(able.map((name) => models.ensure(name))).catch(({ errors }: AggregateError) =>
    Promise.reject(errors[0]),
  );
  return able;
}
