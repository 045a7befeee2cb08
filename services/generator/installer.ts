import { mkdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Installation, Proposal } from "../../commands/generator.ts";
import type { ToolDefinition } from "../../events/definitions.ts";
import { messageOf } from "../../events/failure.ts";
import type { Sandbox } from "../../infra/sandbox/port.ts";
import { BoundedMap } from "../kernel/bounded-map.ts";
import { digest } from "../kernel/codec.ts";
import type { Project } from "../project/project.ts";
import { replaceByWayOf } from "../tools/builtin/writing/durable.ts";
import { inTurn } from "../tools/builtin/writing/turns.ts";
import type { Approval } from "../tools/define.ts";
import { flawIn, listed, needsOf } from "./reading.ts";
import { type Findings, filesOf, trial } from "./trial.ts";

const TRIALS_KEPT = 20;

/** If the settings have this role, only those who have it may approve. */
const ROLE = "plugins";

export interface InstallerParts {
  project: Project;
  sandbox: Sandbox;
  reload(): Promise<void>;
}

/** Until a person has approved a proposal, its code runs nowhere but in the sandbox, and is not in the project. */
export class Installer {
  readonly #parts: InstallerParts;
  /** A call is screened before it is asked about, and again before it runs. */
  readonly #passed = new BoundedMap<string, Findings>(TRIALS_KEPT);

  constructor(parts: InstallerParts) {
    this.#parts = parts;
  }

  /** It throws, and nobody is asked, unless the plugin passes. There is no scope, so there is no "always". */
  async screen(proposal: Proposal, signal: AbortSignal): Promise<Approval> {
    const { project, sandbox } = this.#parts;
    await this.#checkIsSound(proposal);

    const obstacle = await this.#obstacle();
    const findings = obstacle ? undefined : await this.#try(proposal, sandbox, signal);

    const verdict = findings
      ? [
          "Its test has passed in the sandbox.",
          `Tools: ${listed(findings.map(({ name }) => name))}.`,
          `Secrets: ${listed(findings.flatMap(({ secrets }) => secrets))}.`,
        ]
      : [`It has NOT been run, since ${obstacle}. If you approve, its test runs first, with no sandbox.`];

    const stakes = `plugins/${proposal.name}.ts will run with all your rights, so read it.`;
    const role = Object.hasOwn(project.settings.roles, ROLE) ? ROLE : undefined;
    return { reason: [stakes, ...verdict, ...needsOf(proposal)].join("\n"), role };
  }

  async install(proposal: Proposal, signal: AbortSignal): Promise<Installation> {
    const { project } = this.#parts;
    const file = `plugins/${proposal.name}.ts`;

    if (await this.#obstacle()) await this.#try(proposal, undefined, signal);
    await inTurn(join(project.dir, file), () => this.#put(proposal));

    return { file, tools: pluginToolsOf(project, file).map(({ name }) => name) };
  }

  /** Why there is no sandbox. It throws if the settings require one. */
  async #obstacle(): Promise<string | undefined> {
    const { project, sandbox } = this.#parts;
    const obstacle = await sandbox.obstacle();

    if (obstacle && project.settings.sandbox?.mode === "required") {
      throw new Error(`The settings require a sandbox, and there is none: ${obstacle}.`);
    }
    return obstacle;
  }

  async #put(proposal: Proposal): Promise<void> {
    const { project, reload } = this.#parts;
    const files = filesOf(proposal).map(([path, text]) => [join(project.dir, path), text] as const);

    await this.#checkIsSound(proposal);
    await mkdir(join(project.dir, "plugins"), { recursive: true });
    for (const [path, text] of files) await replaceByWayOf(`${path}.new`, path, text);

    try {
      await reload();
    } catch (error) {
      for (const [path] of files) await rm(path, { force: true });
      await reload().catch(() => {});
      throw new Error(`It was not installed. ${messageOf(error)}`);
    }
  }

  /** Files that are already just as proposed are this call's own, from before a crash. */
  async #checkIsSound(proposal: Proposal): Promise<void> {
    const { dir, settings } = this.#parts.project;
    if (!settings.isProject) throw new Error("This folder has no troupe.yaml, so no plugin would be read.");

    const flaw = flawIn(proposal);
    if (flaw) throw new Error(flaw);

    for (const [path, text] of filesOf(proposal)) {
      const found = await readFile(join(dir, path), "utf8").catch(() => text);
      if (found !== text) throw new Error(`${path} exists, and is never replaced. Choose another name.`);
    }
  }

  async #try(proposal: Proposal, sandbox: Sandbox | undefined, signal: AbortSignal): Promise<Findings> {
    const { tools } = this.#parts.project;
    const key = digest(JSON.stringify(filesOf(proposal)), 43);

    const findings = this.#passed.get(key) ?? (await trial(proposal, sandbox, signal));
    this.#passed.set(key, findings);

    const taken = findings.find(
      ({ name }) => tools.has(name) && tools.originOf(name) !== `plugins/${proposal.name}.ts`,
    );
    if (taken) throw new Error(`There is a tool "${taken.name}" already. Give this one another name.`);
    return findings;
  }
}

/** Those of one file, or of the whole folder. */
export function pluginToolsOf({ tools }: Project, origin = "plugins/"): ToolDefinition[] {
  return tools.all.filter(({ name }) => tools.originOf(name)?.startsWith(origin));
}
