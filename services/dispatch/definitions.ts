// What a run of each kind keeps of today's project.

import { ASK_USER } from "../../actors/calls/requests.ts";
import { GENERATOR } from "../../commands/generator.ts";
import { SEARCH_TOOL } from "../../commands/knowledge.ts";
import { ADD_TOOL, RECALL_TOOL } from "../../commands/memory.ts";
import { Problem } from "../../commands/problem.ts";
import type {
  AgentDefinition,
  ConversationDefinition,
  Healer,
  OrchestratorDefinition,
} from "../../events/definitions.ts";
import type { Step, WorkflowDefinition } from "../../events/steps.ts";
import { INSTALL_SHAPE } from "../generator/shape.ts";
import { limitsOf } from "../project/agents.ts";
import type { ProjectWorkflow } from "../project/workflows.ts";
import type { Role } from "../prompts/built-in.ts";
import type { ProjectAgent } from "../prompts/prompt.ts";
import { describeTool } from "../tools/describe.ts";
import { resolved } from "../toolsets/listing.ts";
import { type CastingParts, cast, goOnWithout, type Wishes } from "./casting.ts";

type Grants = Pick<AgentDefinition, "tools" | "knowledge" | "optional">;

/** For one start. Each method rejects with a `Problem` if the run could not go on here. */
export class Definitions {
  readonly #parts: CastingParts;
  readonly #wishes: Wishes;

  constructor(parts: CastingParts, wishes: Wishes) {
    this.#parts = parts;
    this.#wishes = wishes;
  }

  async agent(draft: ProjectAgent): Promise<AgentDefinition> {
    const agent = await cast(draft, this.#wishes, this.#parts);
    if (!draft.agents?.length) return agent;

    // Only the first agent is shown the images.
    const wishes = { ...this.#wishes, images: undefined };
    const members = reachable(draft, (each) => each.agents?.map((name) => this.#parts.project.agents.get(name)));
    const team = await Promise.all(members.map((member) => cast(member, wishes, this.#parts)));

    return { ...agent, team, healer: await this.#healer(agent) };
  }

  async agentNamed(name: string): Promise<AgentDefinition> {
    const { agents, settings } = this.#parts.project;
    if (name !== GENERATOR || agents.has(name)) return this.agent(agents.get(name));

    if (settings.limits.plugins === 0) throw new Problem("refused", "No plugin may be generated: limits.plugins is 0.");
    return this.#generator(await this.#base());
  }

  async workflow(draft: ProjectWorkflow): Promise<WorkflowDefinition> {
    const { workflows } = this.#parts.project;
    const nested = reachable(draft, ({ steps }) =>
      steps.flatMap((step) => ("workflow" in step ? workflows.get(step.workflow) : [])),
    );

    const [own, ...others] = await Promise.all([draft, ...nested].map((each) => this.#loneWorkflow(each)));
    return { ...(own as WorkflowDefinition), workflows: others.length > 0 ? others : undefined };
  }

  /** An agent whose own model has no key here is left out of the plan, and does not stop it. */
  async orchestrator(alwaysDebate: boolean): Promise<OrchestratorDefinition> {
    const { agents, settings } = this.#parts.project;
    const base = await this.#base();

    const mayGenerate = settings.isProject && settings.limits.plugins > 0;
    const casts = await Promise.allSettled(agents.all.map((agent) => this.agent(agent)));
    const usable = casts.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));

    return {
      ...(await this.#orchestrator(base, await this.#everything(), usable, alwaysDebate)),
      learner: settings.memory ? await this.#role("learner", base) : undefined,
      generator: mayGenerate ? { agent: await this.#generator(base), most: settings.limits.plugins } : undefined,
    };
  }

  async conversation(coder: string | undefined): Promise<ConversationDefinition> {
    const { agents } = this.#parts.project;
    const { tools, ...grants } = await this.#everything();
    const own = coder === undefined ? undefined : await this.agent(agents.get(coder));
    const base = own ?? (await this.#base());

    return {
      reasoner: await this.#role("reasoner", base),
      // It has no need of ask_user: the conversation pauses after each of its replies.
      coder: own ?? {
        ...(await this.#role("coder", base)),
        ...grants,
        tools: tools.filter((tool) => tool !== ASK_USER),
      },
      router: await this.#role("router", base),
      summariser: await this.#role("summariser", base),
    };
  }

  async #loneWorkflow({ schedule: _, ...draft }: ProjectWorkflow): Promise<WorkflowDefinition> {
    const tools = await resolved(draft.tools, this.#parts.listing);
    const agents = await Promise.all(draft.agents.map((agent) => this.agent(agent)));
    const steps = draft.steps.some((step) => "debate" in step)
      ? await Promise.all(draft.steps.map((step) => this.#step(step)))
      : draft.steps;

    // A workflow of tools alone needs no model, unless it asks for one.
    const asksForModel = draft.onFailure === "replan" || steps.some((step) => step.diagnose && "tool" in step);
    const base = asksForModel ? await this.#base() : agents[0];

    return {
      ...draft,
      steps,
      tools,
      agents,
      healer: base && (await this.#healer(base)),
      replanner:
        base && draft.onFailure === "replan"
          ? await this.#orchestrator(base, { tools, knowledge: [] }, agents, false)
          : undefined,
    };
  }

  async #step(step: Step): Promise<Step> {
    if (!("debate" in step)) return step;

    const members = step.panel.members.map(async (member) => ({
      ...member,
      agent: onlyLooking(await this.agent(member.agent)),
    }));
    return { ...step, panel: { ...step.panel, members: await Promise.all(members) } };
  }

  async #orchestrator(
    base: AgentDefinition,
    grants: Grants,
    agents: AgentDefinition[],
    alwaysDebate: boolean,
  ): Promise<OrchestratorDefinition> {
    const { rounds, replans } = this.#parts.project.settings.limits;

    const members = (["solution", "critic", "security"] as const).map(async (name) => ({
      name,
      agent: await this.#role(name, base),
      hasVeto: name === "security",
    }));

    return {
      planner: await this.#role("planner", base),
      reviewer: await this.#role("security", base),
      worker: { ...(await this.#role("worker", base)), ...grants },
      reporter: await this.#role("reporter", base),
      agents: agents.filter(({ name }) => name !== "worker"),
      debate: { members: await Promise.all(members), rounds, quorum: 2 },
      alwaysDebate,
      replans,
      healer: await this.#healer(base),
    };
  }

  /** What Troupe's general agents have: every tool and knowledge base. Their memory needs no tool. */
  async #everything(): Promise<Grants> {
    const { project, bases, listing } = this.#parts;
    const knowledge = (await bases.list()).map(({ name }) => name);
    const unneeded = [ADD_TOOL, RECALL_TOOL, ...(knowledge.length > 0 ? [] : [SEARCH_TOOL])];

    const wanted = project.tools.all.filter(({ name }) => !unneeded.includes(name));
    const tools = await resolved(wanted, listing, (_name, error) => goOnWithout(error, project));
    return knowledge.length > 0 ? { tools, knowledge, optional: [SEARCH_TOOL] } : { tools };
  }

  /** It has a turn for each draft, and one for its answer. */
  async #generator(base: AgentDefinition): Promise<AgentDefinition> {
    const role = await this.#role(GENERATOR, base);
    const limits = { ...role.limits, turns: this.#parts.project.settings.limits.repairs + 2 };

    return { ...role, limits, tools: [describeTool(INSTALL_SHAPE, GENERATOR)], check: { type: "report" } };
  }

  async #healer(base: AgentDefinition): Promise<Healer | undefined> {
    const { remedies } = this.#parts.project.settings.limits;
    return remedies > 0 ? { agent: await this.#role("diagnostician", base), remedies } : undefined;
  }

  /** An agent with the settings' models, and nothing else. */
  #base(): Promise<AgentDefinition> {
    return this.agent({ name: "", instructions: "", models: [], tools: [], limits: { turns: 0 } });
  }

  /** One of Troupe's own agents, on the models of another. */
  async #role(name: Role, { models, facts, compactor }: AgentDefinition): Promise<AgentDefinition> {
    const { project, prompts } = this.#parts;
    return {
      name,
      ...(await prompts.role(name)),
      compactor,
      models,
      facts,
      tools: [],
      limits: limitsOf(project.settings),
    };
  }
}

/** A member of a debate may look things up, but does nothing while it only has an opinion to give. */
function onlyLooking(agent: AgentDefinition): AgentDefinition {
  const tools = agent.tools.filter(({ readOnly }) => readOnly);
  return { ...agent, tools, optional: agent.optional?.filter((each) => tools.some(({ name }) => name === each)) };
}

/** All that can be reached from a start by one or more steps, each once. */
function reachable<Node>(start: Node, next: (node: Node) => Node[] | undefined): Node[] {
  const found = new Set(next(start));
  for (const node of found) for (const further of next(node) ?? []) found.add(further);
  return [...found];
}
