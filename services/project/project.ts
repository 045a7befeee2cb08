import { existsSync, readdirSync, statSync } from "node:fs";
import { join, parse } from "node:path";
import type { z } from "zod";
import type { Actor } from "../../actors/define.ts";
import { Problem } from "../../commands/problem.ts";
import type { Flaw } from "../../commands/validation.ts";
import type { ToolDefinition } from "../../events/definitions.ts";
import { ROLES } from "../prompts/built-in.ts";
import type { DraftAgent } from "../prompts/prompt.ts";
import type { AnyTool } from "../tools/define.ts";
import { describeTool } from "../tools/describe.ts";
import { AgentFile, agentFrom, outlineOfAgent } from "./agents.ts";
import { Coded } from "./coded.ts";
import { outlineOfWorkflow } from "./define-workflow.ts";
import type { Adapter, MetricSink } from "./extensions.ts";
import { at, linesOf, type Outline } from "./flaws.ts";
import { type Definition, definitionsIn, importer } from "./plugins.ts";
import { checkTablesFree, type ProjectionDefinition } from "./projections.ts";
import { Prompts } from "./prompts.ts";
import { BUILT_IN_PROVIDERS, type Provider } from "./providers.ts";
import { Registry } from "./registry.ts";
import { blameSettings, type Settings } from "./settings.ts";
import { roleFlaw, slipsIn } from "./slips.ts";
import { readSource } from "./source.ts";
import { ToolRegistry } from "./tool-registry.ts";
import { WorkflowFile } from "./workflow-file.ts";
import { type DraftWorkflow, workflowFrom } from "./workflows.ts";
import { outlineOf } from "./yaml.ts";

const YAML = /\.ya?ml$/i;

/** The files that are read in each folder. Tests, declarations and files that start with `_` are a plugin's own. */
export const FOLDERS = {
  agents: YAML,
  workflows: YAML,
  prompts: /\.md$/i,
  plugins: /^(?!_)(?!.*\.(test|spec|d)\.\w+$).*\.(ts|mts|js|mjs)$/,
};

/** An agent or a workflow, as far as it could be read. */
export interface Written<Fields> {
  name: string;
  origin: string;
  outline: Outline<Fields> | Problem;
}

/** All that is defined for one folder, whether in files or in code. */
export class Project {
  readonly dir: string;
  readonly settings: Settings;
  readonly tools: Registry<ToolDefinition>;
  readonly prompts: Prompts;
  readonly agents: Registry<DraftAgent>;
  readonly workflows: Registry<DraftWorkflow>;
  readonly actors: Registry<Actor>;
  readonly projections: Registry<ProjectionDefinition>;
  readonly adapters = new Registry<Adapter>("adapter", "");
  readonly sinks = new Registry<MetricSink>("metric sink", "");
  readonly providers = new Map<string, Provider>(BUILT_IN_PROVIDERS.map((provider) => [provider.name, provider]));
  /** The code behind `tools`, and behind `until`. */
  readonly runnable: AnyTool[] = [];
  /** One line for each flaw that was found in loading. What does not use the flawed definition still works. */
  readonly warnings: string[] = [];
  /** Kept so that a later check can say where a flaw is. */
  written: { agents: Written<AgentFile>[]; workflows: Written<WorkflowFile>[] } = { agents: [], workflows: [] };
  agentNames: string[] = [];
  readonly #coded = new Coded();

  constructor(dir: string, settings: Settings) {
    const hint = (folder: string, remedy: string): string =>
      settings.isProject ? remedy : `${folder}/ is loaded only beside a troupe.yaml, which may be empty.`;

    this.dir = dir;
    this.settings = settings;
    this.tools = new ToolRegistry(hint("plugins", "Check that its plugin in plugins/ loads."), [
      ...settings.toolsets.keys(),
    ]);
    this.prompts = new Prompts(dir, settings);
    this.agents = new Registry("agent", hint("agents", "Define it in agents/NAME.yaml."));
    this.workflows = new Registry("workflow", hint("workflows", "Define it in workflows/NAME.yaml."));
    this.actors = new Registry("actor", hint("plugins", "Check that its plugin in plugins/ loads."));
    this.projections = new Registry("projection", hint("plugins", "Check that its plugin in plugins/ loads."));
  }

  define(definition: Definition, origin: string): void {
    if (this.#coded.has(definition)) return;

    this.#admit(definition, origin);
    this.#coded.add(definition, origin);
  }

  /** Becomes a later load of the same folder, for all who hold it. */
  adopt(later: Project): void {
    Object.assign(this, later);
  }

  /** Agents and workflows name other definitions, so they wait for `load`. */
  #admit(definition: Definition, origin: string): void {
    switch (definition.defines) {
      case "tool":
        this.tools.add(definition.name, origin, describeTool(definition, origin));
        this.runnable.push(definition);
        this.#checkRole(definition, origin);
        return;
      case "actor":
        this.actors.add(definition.kind, origin, definition);
        return;
      case "projection":
        checkTablesFree(definition, this.projections.all, origin);
        this.projections.add(definition.name, origin, definition);
        return;
      case "adapter":
        this.adapters.add(definition.name, origin, definition);
        return;
      case "sink":
        this.sinks.add(definition.name, origin, definition);
        return;
      case "provider":
        if (this.providers.has(definition.name)) {
          throw new Problem("invalid", `${origin}: the provider "${definition.name}" is already defined. Rename it.`);
        }
        this.providers.set(definition.name, definition);
        return;
    }
  }

  /** Reads the folder, and checks what was defined. Each kind names those before it, hence the order. */
  async load(modules: Record<string, unknown>, changed?: string[]): Promise<void> {
    await this.#loadPlugins(modules, changed);
    this.#coded.adoptPassed((definition, origin) => this.#attempt(() => this.define(definition, origin)));
    this.loadPrompts();
    this.#loadAgents();
    this.#loadWorkflows();
    this.#checkSettings();
  }

  /** Runs none of the user's code. The built-in prompts are checked only if the user's could have changed them. */
  loadPrompts(): void {
    const { prompts } = this;
    const files = this.filesIn("prompts");
    if (files.length === 0) return;

    for (const file of files) this.#attempt(() => prompts.add(file));
    for (const file of files) this.#attempt(() => prompts.get(parse(file).name));
    for (const role of ROLES) this.#attempt(() => prompts.preview(prompts.role(role), {}, role));
  }

  async #loadPlugins(modules: Record<string, unknown>, changed: string[] | undefined): Promise<void> {
    const files = [...this.settings.packages, ...this.filesIn("plugins")];
    if (files.length === 0) return;

    const load = await importer(this.dir, modules, changed);

    for (const file of files) {
      const definitions = await definitionsIn(file, load).catch((error) => this.#warn(error) && []);
      for (const definition of definitions) this.#attempt(() => this.define(definition, file));
    }
  }

  #loadAgents(): void {
    const coded = this.#coded
      .of("agent")
      .map(([agent, origin]) => ({ name: agent.name, origin, outline: outlineOfAgent(agent, origin) }));
    const written = [...coded, ...this.#read("agents", AgentFile)];

    this.written.agents = written;
    this.agentNames = written.map(({ name }) => name);

    const sound = this.#register(this.agents, written, (name, outline) => agentFrom(name, outline, this));
    this.#spoilUsers(this.agents, sound, ({ agents = [] }) =>
      agents.flatMap((name, index) => at(["agents", index], this.agents.obstacleTo(name))),
    );
  }

  /** All are read before any is checked, since one may run another. */
  #loadWorkflows(): void {
    const coded = this.#coded.of("workflow").map(([workflow, origin]) => ({
      name: workflow.name,
      origin,
      outline: this.#coded.clashIn(workflow, origin) ?? outlineOfWorkflow(workflow, origin, this.dir),
    }));
    const written = [...coded, ...this.#read("workflows", WorkflowFile)];
    const outlines = new Map(written.toReversed().map(({ name, outline }) => [name, outline]));

    this.written.workflows = written;

    const sound = this.#register(this.workflows, written, (name, outline) =>
      workflowFrom(name, outline, outlines, this),
    );
    this.#spoilUsers(this.workflows, sound, ({ steps }) =>
      Object.entries(steps).flatMap(([id, { workflow }]) =>
        workflow === undefined ? [] : at(["steps", id, "workflow"], this.workflows.obstacleTo(workflow)),
      ),
    );
  }

  /** The tool stays in use, since the role may be given while its call waits. */
  #checkRole({ name, approval }: AnyTool, origin: string): void {
    const flaw = typeof approval === "object" && roleFlaw(approval.role, this.settings);
    if (flaw) this.#warn(new Problem("invalid", `${origin}: tool "${name}": ${flaw}`));
  }

  #checkSettings(): void {
    for (const slip of slipsIn(this.settings, [...this.providers.values()], this.agents.all)) {
      const problem = blameSettings(this.dir, this.settings.env, slip);
      if (problem) this.#warn(problem);
    }
  }

  #read<Fields>(folder: "agents" | "workflows", schema: z.ZodType<Fields>): Written<Fields>[] {
    return this.filesIn(folder).map((origin) => ({
      name: parse(origin).name,
      origin,
      outline: this.#attempt(() => outlineOf(readSource(this.dir, origin), schema)),
    }));
  }

  /** Returns the outlines of those that are sound, by name. */
  #register<Fields, Item>(
    registry: Registry<Item>,
    written: Written<Fields>[],
    make: (name: string, outline: Outline<Fields>) => Item,
  ): Map<string, Outline<Fields>> {
    const sound = new Map<string, Outline<Fields>>();

    for (const { name, origin, outline } of written) {
      const item = outline instanceof Problem ? this.#warn(outline) : this.#attempt(() => make(name, outline));
      const refusal = this.#attempt(() => registry.add(name, origin, item));
      if (!refusal && !(item instanceof Problem || outline instanceof Problem)) sound.set(name, outline);
    }

    return sound;
  }

  /** Whatever uses a broken definition of its own kind is broken too, and so on up. */
  #spoilUsers<Fields>(
    registry: Registry<unknown>,
    sound: Map<string, Outline<Fields>>,
    flawsOf: (fields: Fields) => Flaw[],
  ): void {
    const count = sound.size;

    for (const [name, { fields, blame }] of sound) {
      const flaws = flawsOf(fields);
      if (flaws.length === 0) continue;

      registry.spoil(name, this.#warn(blame(flaws)));
      sound.delete(name);
    }

    if (sound.size < count) this.#spoilUsers(registry, sound, flawsOf);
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

    for (const line of linesOf(error)) if (!this.warnings.includes(line)) this.warnings.push(line);
    return error;
  }

  /** Editors leave hidden files, and links to nowhere, beside the ones that are open. */
  /** As they are now, which is not always as they were loaded. */
  filesIn(folder: keyof typeof FOLDERS): string[] {
    const path = join(this.dir, folder);
    if (!this.settings.isProject || !statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [];

    return readdirSync(path)
      .filter((name) => FOLDERS[folder].test(name) && !name.startsWith(".") && existsSync(join(path, name)))
      .sort()
      .map((name) => `${folder}/${name}`);
  }
}
