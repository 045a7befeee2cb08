import type { AgentDefinition } from "../../events/definitions.ts";
import type { JsonObject } from "../../events/json.ts";
import type { Role } from "./built-in.ts";
import { type ProjectAgent, type Prompt, textOf } from "./prompt.ts";
import { NO_RECORD, type TrackRecord } from "./track-record.ts";

interface Library {
  readonly environment: string | null;
  role(name: Role): Prompt;
}

type Rendered = Required<Pick<AgentDefinition, "instructions" | "prompt">>;

/** Gives a run its instructions, once, as it starts. It rejects with a `Problem` if the prompt is broken. */
export class PromptRenderer {
  readonly #project: { prompts: Library };
  readonly #trackRecordOf: (agent: string) => Promise<TrackRecord>;

  constructor(project: { prompts: Library }, trackRecordOf: (agent: string) => Promise<TrackRecord>) {
    this.#project = project;
    this.#trackRecordOf = trackRecordOf;
  }

  /** An agent with instructions of its own, or one that is rendered already, comes back as it was. */
  async agent({ draft, ...agent }: ProjectAgent): Promise<AgentDefinition> {
    return draft ? { ...agent, ...(await this.#render(draft.prompt, draft.given, agent.name)) } : agent;
  }

  async role(name: Role): Promise<Rendered> {
    return this.#render(this.#project.prompts.role(name), {}, name);
  }

  async #render(prompt: Prompt, given: JsonObject, agent: string): Promise<Rendered> {
    const needsRecord = Object.keys(NO_RECORD).some((name) => prompt.reads.has(name));
    const trackRecord = needsRecord ? await this.#trackRecordOf(agent) : undefined;
    const facts = { agent, environment: this.#project.prompts.environment, ...(trackRecord ?? NO_RECORD) };

    return {
      instructions: textOf(prompt, given, facts),
      prompt: { name: prompt.name, version: prompt.version, trackRecord },
    };
  }
}
