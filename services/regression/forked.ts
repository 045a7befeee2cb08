// A fork is a test of its fix. Its beginning had the old definitions, and the files must now hold the new.
import { fieldsOf, revised, revisionFor } from "../../actors/agent/recast.ts";
import { idOf } from "../../events/address.ts";
import type { AgentDefinition } from "../../events/definitions.ts";
import type { Recast } from "../../events/fork.ts";
import { canonical, isObject } from "../../events/json.ts";
import { agentIn, agentsIn, forkIn, isAgent } from "../history/agents.ts";
import type { History } from "../history/history.ts";
import type { Project } from "../project/project.ts";
import type { Difference } from "./difference.ts";

/** For a run that is no fork, or that changed no agent, it changes nothing. */
export class Revisions {
  readonly #recorded: Recast["agents"];
  #today: unknown;

  constructor(history: History) {
    this.#recorded = forkIn(history)?.recast?.agents;
  }

  /** Today's definition of the whole run, less the fix: only the agents themselves were told of that. */
  withoutFix(today: unknown, recorded: unknown): unknown {
    this.#today = today;
    return this.#recorded ? this.#reverted(today, recorded) : today;
  }

  /** What an agent would be given today, where it was given `recorded`. One that had the fix gets the files' word. */
  for(recorded: AgentDefinition): Recast["agents"] {
    const revision = revisionFor(recorded.name, this.#recorded);
    if (!revision) return undefined;

    const hadFix = canonical(revised(recorded, revision)) === canonical(recorded);
    const source = (hadFix && agentIn(this.#today, recorded.name)) || recorded;
    return { [recorded.name]: fieldsOf(source, Object.keys(revision)) };
  }

  /** A sentence, if the files lack what the fork gave this agent. */
  lackOf(name: string): string | undefined {
    const { prompt: _, ...revision } = revisionFor(name, this.#recorded) ?? {};
    const today = agentIn(this.#today, name);

    const isLacking = today && canonical(revised(today, revision)) !== canonical(today);
    return isLacking ? `This is a fork that changed ${name}, and the files do not have that change.` : undefined;
  }

  #reverted(today: unknown, recorded: unknown): unknown {
    if (Array.isArray(today) && Array.isArray(recorded)) {
      const counterpart = (item: unknown, index: number): unknown =>
        isAgent(item) ? recorded.find((each) => each?.name === item.name) : recorded[index];
      return today.map((item, index) => this.#reverted(item, counterpart(item, index)));
    }
    if (!isObject(today) || !isObject(recorded)) return today;

    const parts = Object.entries(today).map(([field, part]) => [field, this.#reverted(part, recorded[field])]);
    const copy: unknown = Object.fromEntries(parts);
    if (!isAgent(copy) || !isAgent(recorded)) return copy;

    // A change to one tool cannot bring it back.
    const fields = Object.keys(revisionFor(copy.name, this.#recorded) ?? {});
    return revised(
      copy,
      fieldsOf(
        recorded,
        fields.map((field) => field.replace(/^tools\..*/s, "tools")),
      ),
    );
  }
}

/**
 * A fork gives its model to every agent, though the fix may be in one's file, so one is enough. Where no model is
 * named, the keys decide, and nothing can be said.
 */
export function modelNotInFiles(
  history: History,
  { agents, settings }: Project,
): (Difference & { run: string; n: number; reason: string }) | null {
  const [model] = forkIn(history)?.recast?.models ?? [];
  if (model === undefined) return null;

  const first = agentsIn(history);
  const moved = history.commits
    .flatMap(({ stream, events }) => events.map(({ type, data }) => ({ stream, type, data })))
    .flatMap(({ stream, type, data }, index) => {
      if (type !== "agent.started" && type !== "agent.recast") return [];

      const { name, models } = data.definition as AgentDefinition;
      if (models[0] !== model || first.find((agent) => agent.name === name)?.models[0] === model) return [];

      const [today] = [...(agents.has(name) ? agents.get(name).models : []), ...settings.models];
      return { run: idOf(stream), n: index + 1, today };
    });

  const [found] = moved;
  if (!found || moved.some(({ today = model }) => today === model)) return null;

  const reason = "This is a fork that changed the model, and neither the agent's file nor the settings name it first.";
  return { ...found, reason, field: "model", recorded: model };
}
