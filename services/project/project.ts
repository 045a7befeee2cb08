import { existsSync, readdirSync, statSync } from "node:fs";
import { join, parse } from "node:path";
import type { Actor } from "../../actors/define.ts";
import { Problem } from "../../commands/problem.ts";
import type { ToolDefinition } from "../../events/definitions.ts";
import { ROLES } from "../prompts/built-in.ts";
import type { DraftAgent } from "../prompts/prompt.ts";
import type { AnyTool } from "../tools/define.ts";
import { describeTool } from "../tools/describe.ts";
import { type Agent, agentFromCode, agentFromFile } from "./agents.ts";
import { type Definition, pluginLoader } from "./plugins.ts";
import { Prompts } from "./prompts.ts";
import { BUILT_IN_PROVIDERS, type Provider } from "./providers.ts";
import { Registry } from "./registry.ts";
import type { Settings } from "./settings.ts";
import { slipsIn } from "./slips.ts";
import { readSource } from "./source.ts";
import { type DraftWorkflow, outlineFromFile, workflowFrom } from "./workflows.ts";

const YAML = /\.ya?ml$/i;
/** Tests, type declarations and files that start with `_` are a plugin's own business. */
const PLUGIN = /^(?!_)(?!.*\.(test|spec|d)\.\w+$).*\.(ts|mts|js|mjs)$/;

/** All that is defined for one folder, whether in files or in code. */
export class Project {
  readonly dir: string;
  readonly settings: Settings;
  readonly tools: Registry<ToolDefinition>;
  readonly prompts: Prompts;
  readonly agents: Registry<DraftAgent>;
  readonly workflows: Registry<DraftWorkflow>;
  readonly actors: Registry<Actor>;
  readonly providers = new Map<string, Provider>(BUILT_IN_PROVIDERS.map((provider) => [provider.name, provider]));
  /** The code behind `tools`, and behind `until`. */
  readonly runnable: AnyTool[] = [];
  /** One line for each file or definition that could not be loaded. The rest work without it. */
  readonly warnings: string[] = [];
  agentNames: string[] = [];
  readonly #codedAgents: { agent: Agent; origin: string }[] = [];

  constructor(dir: string, settings: Settings) {
    const hint = (folder: string, remedy: string): string =>
      settings.isProject ? remedy : `${folder}/ is read only beside a troupe.yaml, which may be empty.`;

    this.dir = dir;
    this.settings = settings;
    this.tools = new Registry("tool", hint("plugins", "Check that its plugin in plugins/ loads."));
    this.prompts = new Prompts(dir, settings);
    this.agents = new Registry("agent", hint("agents", "Define it in agents/NAME.yaml."));
    this.workflows = new Registry("workflow", hint("workflows", "Define it in workflows/NAME.yaml."));
    this.actors = new Registry("actor", hint("plugins", "Check that its plugin in plugins/ loads."));
  }

  define(definition: Definition, origin: string): void {
    switch (definition.defines) {
      case "tool":
        this.tools.add(definition.name, origin, describeTool(definition, origin));
        this.runnable.push(definition);
        return;
      case "actor":
        this.actors.add(definition.kind, origin, definition);
        return;
      case "provider":
        if (this.providers.has(definition.name)) {
          throw new Problem("invalid", `${origin}: the provider "${definition.name}" is already defined. Rename it.`);
        }
        this.providers.set(definition.name, definition);
        return;
      case "agent":
        this.#codedAgents.push({ agent: definition, origin });
        return;
    }
  }

  /** Reads the folder, and checks what was defined. Each kind names those before it, hence the order. */
  async load(modules: Record<string, unknown>): Promise<void> {
    await this.#loadPlugins(modules);
    this.loadPrompts();
    this.#loadAgents();
    this.#loadWorkflows();

    for (const slip of slipsIn(this.settings, [...this.providers.values()], this.agents.all)) {
      this.#warn(new Problem("invalid", `troupe.yaml: ${slip}`));
    }
  }

  /** Runs none of the user's code. The built-in prompts are checked only if the user's could have changed them. */
  loadPrompts(): void {
    const { prompts } = this;
    const files = this.#filesIn("prompts", /\.md$/i);
    if (files.length === 0) return;

    for (const file of files) this.#attempt(() => prompts.add(file));
    for (const file of files) this.#attempt(() => prompts.get(parse(file).name));
    for (const role of ROLES) this.#attempt(() => prompts.preview(prompts.role(role), {}, role));
  }

  async #loadPlugins(modules: Record<string, unknown>): Promise<void> {
    const files = this.#filesIn("plugins", PLUGIN);
    if (files.length === 0) return;

    const load = await pluginLoader(this.dir, modules);

    for (const file of files) {
      const definitions = await load(file).catch((error) => this.#warn(error) && []);
      for (const definition of definitions) this.#attempt(() => this.define(definition, file));
    }
  }

  #loadAgents(): void {
    const files = this.#filesIn("agents", YAML);
    this.agentNames = [...this.#codedAgents.map(({ agent }) => agent.name), ...files.map((file) => parse(file).name)];

    for (const { agent, origin } of this.#codedAgents) {
      this.#register(this.agents, agent.name, origin, () => agentFromCode(agent, origin, this));
    }

    for (const file of files) {
      const { name } = parse(file);
      this.#register(this.agents, name, file, () => agentFromFile(name, readSource(this.dir, file), this));
    }
  }

  /** All are read before any is checked, since one may run another. */
  #loadWorkflows(): void {
    const read = this.#filesIn("workflows", YAML).map((origin) => ({
      name: parse(origin).name,
      origin,
      outline: this.#attempt(() => outlineFromFile(readSource(this.dir, origin))),
    }));
    const outlines = new Map(read.map(({ name, outline }) => [name, outline]));

    for (const { name, origin, outline } of read) {
      this.#register(this.workflows, name, origin, () => {
        if (outline instanceof Problem) throw outline;
        return workflowFrom(name, outline, outlines, this);
      });
    }
  }

  #register<Item>(registry: Registry<Item>, name: string, origin: string, make: () => Item): void {
    const definition = this.#attempt(make);
    this.#attempt(() => registry.add(name, origin, definition));
  }

  #attempt<Result>(work: () => Result): Result | Problem {
    try {
      return work();
    } catch (error) {
      return this.#warn(error);
    }
  }

  #warn(error: unknown): Problem {
    if (!(error instanceof Problem)) throw error;

    if (!this.warnings.includes(error.message)) this.warnings.push(error.message);
    return error;
  }

  /** Editors leave hidden files, and links to nowhere, beside the ones that are open. */
  #filesIn(folder: string, pattern: RegExp): string[] {
    const path = join(this.dir, folder);
    if (!this.settings.isProject || !statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [];

    return readdirSync(path)
      .filter((name) => pattern.test(name) && !name.startsWith(".") && existsSync(join(path, name)))
      .sort()
      .map((name) => `${folder}/${name}`);
  }
}
