import type { z } from "zod";
import { Generate, StartAgent } from "../../commands/agent.ts";
import { StartGoal } from "../../commands/orchestrator.ts";
import { parsed } from "../../commands/validation.ts";
import { StartWorkflow } from "../../commands/workflow.ts";
import type { AgentDefinition, OrchestratorDefinition, WorkflowDefinition } from "../../events/definitions.ts";
import type { Policy } from "../../events/run.ts";
import type { Models } from "../models/models.ts";
import { checkModelName } from "../models/providers.ts";
import { agentFromCode, defineAgent } from "../project/agents.ts";
import { modelsIn } from "../project/fields.ts";
import type { Project } from "../project/project.ts";
import type { Role } from "../prompts/built-in.ts";
import type { PromptRenderer } from "../prompts/renderer.ts";

/** A public start command, understood. */
export interface Start {
  /** What tells this run from another with the same id. */
  asked: Record<string, unknown>;
  subject: string | undefined;
  policy: Policy;
  /** What the run keeps of today's project. It rejects with a `Problem` if the run could not start here. */
  definition(): Promise<unknown>;
}

type Options = Pick<z.output<typeof StartGoal>, "model" | "allow" | "subject">;

/** Turns the names in a start command into the definitions that they stand for. */
export class Starts {
  readonly #project: Project;
  readonly #models: Models;
  readonly #prompts: PromptRenderer;

  constructor(project: Project, models: Models, prompts: PromptRenderer) {
    this.#project = project;
    this.#models = models;
    this.#prompts = prompts;
  }

  read(type: string, data: unknown): Start {
    const { agents, workflows } = this.#project;

    if (type === "agent.start") {
      const { agent, task, ...options } = parsed(StartAgent, data, type);
      return this.#start({ agent, task }, options, async () => this.#cast(agents.get(agent), options));
    }

    if (type === "provider.generate") {
      const { prompt, model, subject, instructions = "", ...tuning } = parsed(Generate, data, type);
      const agent = agentFromCode(defineAgent({ name: "generate", instructions, ...tuning }), type, this.#project);
      return this.#start({ agent: agent.name, task: prompt, isInline: true }, { subject }, () =>
        this.#cast(agent, { model }),
      );
    }

    if (type === "workflow.start") {
      const { workflow, input, ...options } = parsed(StartWorkflow, data, type);
      return this.#start({ workflow, input }, options, async () => this.#workflow(workflows.get(workflow), options));
    }

    const { goal, debate = this.#project.settings.debate, ...options } = parsed(StartGoal, data, type);
    return this.#start({ goal }, options, async () => this.#orchestrator(debate === "always", options));
  }

  #start(asked: Start["asked"], { subject, allow = [] }: Options, definition: Start["definition"]): Start {
    return { asked, subject, policy: { allow: [...this.#project.settings.allow, ...allow] }, definition };
  }

  /** Gives an agent its models: those of the command, else its own, else the settings'. */
  async #cast(agent: AgentDefinition, options: Options): Promise<AgentDefinition> {
    const named = [modelsIn(options.model), agent.models].find((list) => list.length > 0);
    const models = named ?? (await this.#models.defaults.get());

    for (const model of models) checkModelName(model);
    await this.#models.ensure(models[0] ?? "");
    return { ...(await this.#prompts.agent(agent)), models };
  }

  async #workflow(workflow: WorkflowDefinition, options: Options): Promise<WorkflowDefinition> {
    return { ...workflow, agents: await Promise.all(workflow.agents.map((agent) => this.#cast(agent, options))) };
  }

  async #orchestrator(alwaysDebate: boolean, options: Options): Promise<OrchestratorDefinition> {
    const { settings, tools, agents } = this.#project;
    const { turns, time, rounds, replans } = settings.limits;

    const base = await this.#cast(
      { name: "", instructions: "", models: [], tools: [], limits: { turns, time } },
      options,
    );
    const role = async (name: Role): Promise<AgentDefinition> => ({
      ...base,
      name,
      ...(await this.#prompts.role(name)),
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
