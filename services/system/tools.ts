import type { Call, Outcome } from "../../commands/letter.ts";
import { type ToolRequest, toolSubject } from "../../commands/tool.ts";
import { canonical } from "../../events/json.ts";
import type { Stop } from "../../infra/bus/port.ts";
import { serveInstaller } from "../generator/serve.ts";
import { tryDataFolder } from "../project/folder/data-folder.ts";
import { expanded, type ToolsetSettings, variablesIn } from "../project/toolsets/settings.ts";
import { serveCrawler } from "../reading/crawler/serve.ts";
import { serveFiles } from "../reading/files.ts";
import { type Answerer, answererOf, type ToolParts } from "../tools/serve.ts";
import { ServedToolset } from "../toolsets/served.ts";
import type { Base } from "./base.ts";
import { systemSandbox } from "./sandbox.ts";
import { openToolset } from "./toolsets/open.ts";

const MOST_WARNINGS = 100;

/** Serves the calls that need no log: this process's share of the tools, toolsets and readers. */
export class ToolHost {
  readonly #parts: Base & ToolParts;
  readonly #tools = new Map<string, { answer: Answerer; stop: Stop }>();
  readonly #toolsets = new Map<string, { print: string; served: ServedToolset }>();

  constructor(base: Base) {
    const { project, share, reloader } = base;
    this.#parts = { ...base, dir: project.dir, running: new Map() };

    if (share.readers.has("files")) serveFiles(this.#parts);
    if (share.readers.has("crawler")) serveCrawler(base);

    // The file tools keep their journal there.
    if (share.tools.size > 0) tryDataFolder(project.dir);
    if (share.readers.has("files"))
      serveInstaller({ ...this.#parts, sandbox: systemSandbox, reload: () => reloader.reload() });

    this.#refresh();
    reloader.onReload(() => this.#refresh());
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#toolsets.values()].map(({ served }) => served.close()));
  }

  #warn(toolset: string, details: object, message: string): void {
    const { project, logger, scrub } = this.#parts;
    const warning = scrub(`${toolset}: ${message}${"tool" in details ? ` (${details.tool})` : ""}`);

    logger.warn({ toolset, ...details }, message);
    if (project.warnings.length < MOST_WARNINGS && !project.warnings.includes(warning)) project.warnings.push(warning);
  }

  #refresh(): void {
    this.#refreshTools();
    this.#refreshToolsets();
  }

  /** A call in flight finishes on the code that it began with, and a tool that stays is never off the bus. */
  #refreshTools(): void {
    const { project, share, bus } = this.#parts;
    const tools = project.runnable.filter(({ name }) => share.tools.has(name));

    for (const [name, { stop }] of this.#tools) {
      if (tools.some((tool) => tool.name === name)) continue;
      stop();
      this.#tools.delete(name);
    }

    for (const tool of tools) {
      const answer = answererOf(tool, this.#parts);
      const latest = (call: Call<ToolRequest>, signal: AbortSignal): Promise<Outcome> =>
        (this.#tools.get(tool.name)?.answer ?? answer)(call, signal);

      const stop = this.#tools.get(tool.name)?.stop ?? bus.serve(toolSubject(tool.name), latest);
      this.#tools.set(tool.name, { answer, stop });
    }
  }

  /** One whose settings have not changed keeps its connections. */
  #refreshToolsets(): void {
    const { project, share, dir, clock, logger } = this.#parts;
    const { toolsets, env } = project.settings;

    const printOf = (toolset: ToolsetSettings | undefined): string =>
      canonical([toolset ?? null, variablesIn(toolset, false).map((name) => env[name] ?? null)]);

    for (const [name, { print, served }] of this.#toolsets) {
      if (print === printOf(toolsets.get(name))) continue;
      this.#toolsets.delete(name);
      served.retire().catch((error) => logger.warn({ toolset: name, error }, "a toolset did not close"));
    }

    for (const [name, toolset] of toolsets) {
      if (this.#toolsets.has(name) || !share.tools.has(name)) continue;

      const open = async (): ReturnType<typeof openToolset> =>
        openToolset(expanded(toolset, env), {
          dir,
          clock,
          warn: (details, message) => this.#warn(name, details, message),
        });
      this.#toolsets.set(name, {
        print: printOf(toolset),
        served: new ServedToolset(name, toolset.fields, open, {
          ...this.#parts,
          warn: (message) => this.#warn(name, {}, message),
        }),
      });
    }
  }
}
