import { parse } from "node:path";
import type { z } from "zod";
import type { Actor } from "../../actors/define.ts";
import { Problem } from "../../commands/problem.ts";
import type { ToolDefinition } from "../../events/definitions.ts";
import { ROLES } from "../prompts/built-in.ts";
import type { ProjectAgent } from "../prompts/prompt.ts";
import type { AnyTool } from "../tools/define.ts";
import { describeTool } from "../tools/describe.ts";
import { AgentFile } from "./agent-file.ts";
import { agentFrom, locatedAgent } from "./agents.ts";
import { locatedWorkflow } from "./builder/define-workflow.ts";
import { at } from "./flaws.ts";
import { hintFor } from "./folder/hints.ts";
import { definitionFiles, type Folder } from "./folder/layout.ts";
import { readSource } from "./folder/source.ts";
import { unreadSettings } from "./folder/unread.ts";
import { missedProject } from "./folder/whereabouts.ts";
import type { Adapter, MetricSink } from "./plugins/extensions.ts";
import { type Definition, definitionsIn, importer } from "./plugins/plugins.ts";
import { checkTablesFree, type ProjectionDefinition } from "./plugins/projections.ts";
import { Prompts } from "./prompts.ts";
import { BUILT_IN_PROVIDERS, type Provider } from "./providers.ts";
import { Coded } from "./registries/coded.ts";
import { Intake, type Written } from "./registries/intake.ts";
import { ToolRegistry } from "./registries/tools.ts";
import { Registry } from "./registry.ts";
import { roleFlaw } from "./settings/roles.ts";
import { blameSettings, type Settings } from "./settings/settings.ts";
import { slipsIn } from "./settings/slips.ts";
import { variableFlaws } from "./settings/variables.ts";
import { WorkflowFile } from "./workflow-file.ts";
import { type ProjectWorkflow, workflowFrom } from "./workflows.ts";
import { locatedYaml } from "./yaml.ts";

/** All that is defined for one folder, whether in files or in code. */
export class Project {
  readonly dir: string;
  readonly settings: Settings;
  readonly tools: Registry<ToolDefinition>;
  readonly prompts: Prompts;
  readonly agents: Registry<ProjectAgent>;
  readonly workflows: Registry<ProjectWorkflow>;
  readonly actors: Registry<Actor>;
  readonly projections: Registry<ProjectionDefinition>;
  readonly adapters = new Registry<Adapter>("adapter");
  readonly sinks = new Registry<MetricSink>("metric sink");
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
    const hint = (folder: Folder): ((name: string) => string) => hintFor(folder, dir, settings.isProject);

    this.dir = dir;
    this.settings = settings;
    this.tools = new ToolRegistry(hint("plugins"), [...settings.toolsets.keys()]);
    this.prompts = new Prompts(dir, settings);
    this.agents = new Registry("agent", hint("agents"));
    this.workflows = new Registry("workflow", hint("workflows"));
    this.actors = new Registry("actor", hint("plugins"));
    this.projections = new Registry("projection", hint("plugins"));
  }

  /** Not kept, since `adopt` replaces the warnings. */
  get #intake(): Intake {
    return new Intake(this.warnings);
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
    this.#coded.adoptPassed((definition, origin) => this.#intake.attempt(() => this.define(definition, origin)));
    this.loadPrompts();
    this.#loadAgents();
    this.#loadWorkflows();
    this.#checkSettings();
    this.#checkSurroundings();
  }

  /** Runs none of the user's code. The built-in prompts are checked only if the user's could have changed them. */
  loadPrompts(): void {
    const { prompts } = this;
    const files = this.filesIn("prompts");
    if (files.length === 0) return;

    for (const file of files) this.#intake.attempt(() => prompts.add(file));
    for (const file of files) this.#intake.attempt(() => prompts.get(parse(file).name));
    for (const role of ROLES) this.#intake.attempt(() => prompts.preview(prompts.role(role), {}, role));
  }

  async #loadPlugins(modules: Record<string, unknown>, changed: string[] | undefined): Promise<void> {
    const files = [...this.settings.packages, ...this.filesIn("plugins")];
    if (files.length === 0) return;

    const load = await importer(this.dir, modules, changed);

    for (const file of files) {
      const definitions = await definitionsIn(file, load).catch((error) => this.#intake.warn(error) && []);
      for (const definition of definitions) this.#intake.attempt(() => this.define(definition, file));
    }
  }

  #loadAgents(): void {
    const coded = this.#coded
      .of("agent")
      .map(([agent, origin]) => ({ name: agent.name, origin, located: locatedAgent(agent, origin) }));
    const written = [...coded, ...this.#read("agents", AgentFile)];

    this.written.agents = written;
    this.agentNames = written.map(({ name }) => name);

    const sound = this.#intake.register(this.agents, written, (name, located) => agentFrom(name, located, this));
    this.#intake.spoilUsers(this.agents, sound, ({ agents = [] }) =>
      agents.flatMap((name, index) => at(["agents", index], this.agents.obstacleTo(name))),
    );
  }

  /** All are read before any is checked, since one may run another. */
  #loadWorkflows(): void {
    const coded = this.#coded.of("workflow").map(([workflow, origin]) => ({
      name: workflow.name,
      origin,
      located: this.#coded.clashIn(workflow, origin) ?? locatedWorkflow(workflow, origin, this.dir),
    }));
    const written = [...coded, ...this.#read("workflows", WorkflowFile)];
    const others = new Map(written.toReversed().map(({ name, located }) => [name, located]));

    this.written.workflows = written;

    const sound = this.#intake.register(this.workflows, written, (name, located) =>
      workflowFrom(name, located, others, this),
    );
    this.#intake.spoilUsers(this.workflows, sound, ({ steps }) =>
      Object.entries(steps).flatMap(([id, { workflow }]) =>
        workflow === undefined ? [] : at(["steps", id, "workflow"], this.workflows.obstacleTo(workflow)),
      ),
    );
  }

  /** The tool stays in use, since the role may be given while its call waits. */
  #checkRole({ name, approval }: AnyTool, origin: string): void {
    const flaw = typeof approval === "object" && roleFlaw(approval.role, this.settings);
    if (flaw) this.#intake.warn(new Problem("invalid", `${origin}: tool "${name}": ${flaw}`));
  }

  #checkSettings(): void {
    for (const slip of slipsIn(this.settings, [...this.providers.values()], this.agents.all)) {
      const problem = blameSettings(this.dir, this.settings.env, slip);
      if (problem) this.#intake.warn(problem);
    }
  }

  /** What was meant to count as settings, and does not. */
  #checkSurroundings(): void {
    const { dir, settings } = this;
    const unread = settings.isProject
      ? unreadSettings(dir).map(({ file, message }) => `${file}: ${message}`)
      : (missedProject(dir) ?? []);

    this.warnings.push(...[unread].flat(), ...variableFlaws(dir, settings, [...this.providers.values()]));
  }

  #read<Fields>(folder: "agents" | "workflows", schema: z.ZodType<Fields>): Written<Fields>[] {
    return this.filesIn(folder).map((origin) => ({
      name: parse(origin).name,
      origin,
      located: this.#intake.attempt(() => locatedYaml(readSource(this.dir, origin), schema)),
    }));
  }

  /** As they are now, which is not always as they were loaded. */
  filesIn(folder: Folder): string[] {
    return this.settings.isProject ? definitionFiles(this.dir, folder) : [];
  }
}
