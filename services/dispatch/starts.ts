import type { z } from "zod";
import { Generate, StartAgent } from "../../commands/agent.ts";
import { StartGoal } from "../../commands/orchestrator.ts";
import { parsed } from "../../commands/validation.ts";
import { StartWorkflow } from "../../commands/workflow.ts";
import type { AgentDefinition, OrchestratorDefinition, WorkflowDefinition } from "../../events/definitions.ts";
import type { Policy } from "../../events/run.ts";
import { agentFromCode, defineAgent } from "../project/agents.ts";
import type { Role } from "../prompts/built-in.ts";
import type { DraftAgent } from "../prompts/prompt.ts";
import { type CastingParts, cast, type Wishes } from "./casting.ts";

const DEFAULT_CAP = 5;

/** A public start command, understood. */
export interface Start {
  /** What tells this run from another with the same id. */
  asked: Record<string, unknown>;
  subject: string | undefined;
  policy: Policy;
  /** What the run keeps of today's project. It rejects with a `Problem` if the run could not start here. */
  definition(): Promise<unknown>;
}

type Options = Pick<z.output<typeof StartGoal>, "model" | "allow" | "subject" | "maxCost" | "priority">;

/** Turns the names in a start command into the definitions that they stand for. */
export class Starts {
  readonly #parts: CastingParts;

  constructor(parts: CastingParts) {
    this.#parts = parts;
  }

  /** `path` is where the run will stand below its root. */
  read(type: string, data: unknown, path: string): Start {
    const { project } = this.#parts;
    const { agents, workflows, settings } = project;

    const start = (asked: Start["asked"], options: Options, definition: Start["definition"], own?: number): Start => {
      const { subject, priority, allow = [], maxCost: cap = own ?? settings.limits.cost ?? DEFAULT_CAP } = options;
      const policy = { allow: [...settings.allow, ...allow], caps: [{ account: path, cap }], priority };
      return { asked, subject, policy, definition };
    };

    if (type === "agent.start") {
      const { agent, task, ...options } = parsed(StartAgent, data, type);
      const { limits } = agents.all.find(({ name }) => name === agent) ?? {};
      const asked = { agent, task, images: options.images };
      return start(asked, options, async () => this.#cast(agents.get(agent), options), limits?.cost);
    }

    if (type === "provider.generate") {
      const {
        prompt,
        images,
        model,
        maxCost,
        priority,
        subject,
        instructions = "",
        ...tuning
      } = parsed(Generate, data, type);
      const agent = agentFromCode(defineAgent({ name: "generate", instructions, ...tuning }), type, project);
      const asked = { agent: agent.name, task: prompt, images, isInline: true };
      return start(asked, { maxCost, priority, subject }, () => this.#cast(agent, { model, maxCost, images }));
    }

    if (type === "workflow.start") {
      const { workflow, input, ...options } = parsed(StartWorkflow, data, type);
      return start({ workflow, input }, options, async () => this.#workflow(workflows.get(workflow), options));
    }

    const { goal, debate = settings.debate, ...options } = parsed(StartGoal, data, type);
    return start({ goal }, options, async () => this.#orchestrator(debate === "always", options));
  }

  #cast(agent: DraftAgent, wishes: Wishes): Promise<AgentDefinition> {
    return cast(agent, wishes, this.#parts);
  }

  async #workflow(workflow: WorkflowDefinition, options: Options): Promise<WorkflowDefinition> {
    return { ...workflow, agents: await Promise.all(workflow.agents.map((agent) => this.#cast(agent, options))) };
  }

  async #orchestrator(alwaysDebate: boolean, options: Options): Promise<OrchestratorDefinition> {
    const { settings, tools, agents } = this.#parts.project;
    const { turns, time, tokens, rounds, replans } = settings.limits;

    const base = await this.#cast(
      { name: "", instructions: "", models: [], tools: [], limits: { turns, time, tokens } },
      options,
    );
    const role = async (name: Role): Promise<AgentDefinition> => ({
      ...base,
      name,
      ...(await this.#parts.prompts.role(name)),
    });

    // An agent whose own model has no key here is left out of the plan, and does not stop it.
    const others = agents.all.filter(({ name }) => name !== "worker").map((agent) => this.#cast(agent, options));
    const usable = (await Promise.allSettled(others)).flatMap((cast) =>
      cast.status === "fulfilled" ? [cast.value] : [],
    );

    return {
      planner: await role("planner"),
      worker: { ...(await role("worker")), tools: tools.all },
      reporter: await role("reporter"),
      agents: usable,
      debate: {
        members: { solution: await role("solution"), critic: await role("critic"), security: await role("security") },
        rounds,
      },
      alwaysDebate,
      replans,
    };
  }
}
