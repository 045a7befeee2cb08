// What has been edited in the files since a run began, and how much of that a fork can take.
import { fieldsOf, revised, revisionFor } from "../../actors/agent/recast.ts";
import { toolsetOf } from "../../commands/tool.ts";
import type { AgentDefinition } from "../../events/definitions.ts";
import type { Revision } from "../../events/fork.ts";
import { canonical, type JsonObject } from "../../events/json.ts";
import type { WorkflowDefinition } from "../../events/steps.ts";
import { agentIn, agentsIn, forkIn } from "../history/agents.ts";
import type { History } from "../history/history.ts";
import type { Project } from "../project/project.ts";
import { definitionToday } from "../regression/today.ts";

const OWN = ["instructions", "temperature", "maxTokens", "thinking", "limits.turns", "limits.repeats"];
const OF_A_LOOP = ["until.rounds", "until.timeout"];
/** A sub-agent has of these only what its parent had left. */
const SHARED = ["limits.time", "limits.tokens", "limits.depth", "limits.width"];
/** A plan or a debate may have narrowed these. */
const GRANTED = ["tools", "optional", "knowledge", "output"];
/** Other actors have acted on these, or its start has. */
const FIXED = ["description", "agents", "memory", "limits.cost", "until.command", "until.protect", "until.worktree"];

export interface Edit {
  revision: Revision;
  /** Sentences on what the files say that the fork cannot take. */
  left: string[];
}

export class Edits {
  readonly #history: History;
  readonly #project: Project;
  readonly #recorded: JsonObject;
  readonly #today: JsonObject;

  /** It rejects with a `Problem` if the project could no longer start the run. */
  static async since(history: History, launch: JsonObject, project: Project): Promise<Edits> {
    const today = await definitionToday(history.commits[0]?.kind ?? "", launch, history, project);
    return new Edits(history, project, today as JsonObject);
  }

  private constructor(history: History, project: Project, today: JsonObject) {
    this.#history = history;
    this.#project = project;
    this.#recorded = history.commits[0]?.events[0]?.data.definition as JsonObject;
    this.#today = today;
  }

  get hasOtherSteps(): boolean {
    const stepsOf = (definition: JsonObject): unknown =>
      workflowsIn(definition).map(({ steps, output }) => [steps?.map((step) => ({ ...step, panel: null })), output]);
    return canonical(stepsOf(this.#recorded)) !== canonical(stepsOf(this.#today));
  }

  /** Unless `isNamed`, a field that an earlier fork changed stays so while the files have not changed it too. */
  of(name: string, isNamed = false): Edit {
    const first = agentIn(this.#recorded, name) as AgentDefinition;
    const was = revised(first, revisionFor(name, forkIn(this.#history)?.recast?.agents));
    const is = agentIn(this.#today, name);
    if (!is) return { revision: {}, left: [`The files no longer define ${name}, or it cannot be loaded.`] };

    const differs = (other: AgentDefinition, field: string): boolean =>
      canonical(fieldsOf(other, [field])) !== canonical(fieldsOf(is, [field]));
    const isEdited = (field: string): boolean => differs(was, field) && (isNamed || differs(first, field));

    const free = this.#freeFields(was, is);
    const taken = free.filter(isEdited).flatMap((field) => (field === "instructions" ? [field, "prompt"] : field));
    const kept = [...SHARED, ...GRANTED, ...FIXED].filter((field) => field !== "tools" && !free.includes(field));

    const revision = fieldsOf(is, taken);
    const left = [
      ...kept.filter(isEdited).map((field) => `A fork cannot change the ${field} of ${name} here. A new run would.`),
      ...this.#toolsLeft(revised(was, revision), is),
      ...(isNamed ? this.otherModelOf(was) : []),
    ];
    return { revision, left };
  }

  #freeFields(was: AgentDefinition, is: AgentDefinition): string[] {
    const isMember = agentsIn(this.#history).some(({ agents }) => agents?.includes(was.name));

    return [
      ...OWN,
      ...(was.until && is.until ? OF_A_LOOP : []),
      ...(isMember ? [] : SHARED),
      ...(this.#hasGrants() ? was.tools.map(({ name }) => `tools.${name}`) : GRANTED),
    ];
  }

  #hasGrants(): boolean {
    const narrows = ({ replanner, steps }: Partial<WorkflowDefinition>): unknown =>
      replanner || steps?.some((step) => "debate" in step);
    return "planner" in this.#recorded || workflowsIn(this.#recorded).some(narrows);
  }

  /** A toolset is not asked for its tools again, so one that is new has none. */
  #toolsLeft({ name, tools }: AgentDefinition, today: AgentDefinition): string[] {
    const { agents } = this.#project;
    const toolsets = agents.has(name)
      ? agents.get(name).tools.filter((tool) => toolsetOf(tool.name) === tool.name)
      : [];
    const wanted = [...today.tools, ...toolsets].map((tool) => tool.name);
    const lacking = wanted.filter((each) => !tools.some((tool) => [tool.name, toolsetOf(tool.name)].includes(each)));

    if (lacking.length === 0) return [];
    return [`${name} goes without ${lacking.join(", ")}, which this run never granted it. A new run may.`];
  }

  /** A fork changes its model only when it is told to. */
  otherModelOf({ name, models: first }: AgentDefinition): string[] {
    const { agents, settings } = this.#project;
    const [used] = forkIn(this.#history)?.recast?.models ?? first;
    const [named = used] = [...(agents.has(name) ? agents.get(name).models : []), ...settings.models];

    return named === used ? [] : [`${name} ran on ${used}. For the model in the files, add --model ${named}.`];
  }
}

function workflowsIn(definition: JsonObject): Partial<WorkflowDefinition>[] {
  const { workflows = [] } = definition as Partial<WorkflowDefinition>;
  return [definition, ...workflows];
}
