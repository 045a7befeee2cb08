import type { z } from "zod";
import { schemaFlaw } from "../../actors/schemas/validator.ts";
import { Generate, StartAgent } from "../../commands/agent.ts";
import { StartConversation } from "../../commands/conversation.ts";
import { StartGoal } from "../../commands/orchestrator.ts";
import { Problem } from "../../commands/problem.ts";
import { parsed } from "../../commands/validation.ts";
import { CallTool, StartWorkflow } from "../../commands/workflow.ts";
import type { Json } from "../../events/json.ts";
import type { Policy } from "../../events/run.ts";
import { agentFromCode, defineAgent } from "../project/agents.ts";
import { DEFAULT_CAP } from "../project/settings/settings.ts";
import type { ProjectWorkflow } from "../project/workflows.ts";
import type { CastingParts, Wishes } from "./casting.ts";
import { Definitions } from "./definitions.ts";
import { loneCallOf, workflowNamed } from "./lone-call.ts";

/** A public start command, understood. */
export interface Start {
  /** What tells this run from another with the same id. */
  asked: Record<string, unknown>;
  subject: string | undefined;
  policy: Policy;
  /** What the run keeps of today's project. It rejects with a `Problem` if the run could not start here. */
  definition(): Promise<unknown>;
}

type Options = Wishes & Pick<z.output<typeof StartGoal>, "allow" | "subject" | "priority">;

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

    const start = (
      asked: Start["asked"],
      options: Options,
      define: (definitions: Definitions) => Promise<unknown>,
      agent?: string,
    ): Start => {
      const own = agents.all.find(({ name }) => name === agent)?.limits.cost;
      const { subject, priority, allow = [], maxCost: cap = own ?? settings.limits.cost ?? DEFAULT_CAP } = options;

      const policy: Policy = {
        allow: [...settings.allow, ...allow],
        caps: [{ account: path, cap }],
        priority,
        hasWebhook: settings.webhook !== undefined || undefined,
      };
      return { asked, subject, policy, definition: async () => define(new Definitions(this.#parts, options)) };
    };

    if (type === "agent.start") {
      const { agent, task, ...options } = parsed(StartAgent, data, type);
      return start({ agent, task, images: options.images }, options, (of) => of.agentNamed(agent), agent);
    }

    if (type === "provider.generate") {
      const { prompt, images, model, maxCost, priority, subject, ...given } = parsed(Generate, data, type);
      const agent = agentFromCode(defineAgent({ name: "generate", instructions: "", ...given }), type, project);
      const asked = { agent: agent.name, task: prompt, images, isInline: true };
      return start(asked, { model, maxCost, priority, subject, images }, (of) => of.agent(agent));
    }

    if (type === "workflow.start") {
      const { workflow, input, ...options } = parsed(StartWorkflow, data, type);
      return start({ workflow, input }, options, (of) => of.workflow(taking(workflows.get(workflow), input)));
    }

    if (type === "tool.call") {
      const { tool, input, ...options } = parsed(CallTool, data, type);
      const asked = loneCallOf(tool, input);
      return start(asked, options, (of) => of.workflow(workflowNamed(asked.workflow, asked.input, project)));
    }

    if (type === "conversation.start") {
      const { message, agent, ...options } = parsed(StartConversation, data, type);
      return start({ message }, options, (of) => of.conversation(agent));
    }

    const { goal, debate = settings.debate, ...options } = parsed(StartGoal, data, type);
    return start({ goal }, options, (of) => of.orchestrator(debate === "always"));
  }
}

function taking(workflow: ProjectWorkflow, input: Json): ProjectWorkflow {
  const flaw = workflow.input && schemaFlaw(workflow.input, input);
  if (flaw) throw new Problem("invalid", `The input of workflow "${workflow.name}" does not fit: ${flaw}`);
  return workflow;
}
