import type { Stop } from "../../infra/bus/port.ts";
import { tryDataFolder } from "../project/data-folder.ts";
import { expanded } from "../project/toolsets/settings.ts";
import { serveCrawler } from "../reading/crawler/serve.ts";
import { serveFiles } from "../reading/files.ts";
import { serveTool } from "../tools/serve.ts";
import { ServedToolset } from "../toolsets/served.ts";
import type { Base } from "./base.ts";
import { openToolset } from "./toolsets/open.ts";

/** Serves the calls that need no log: this process's share of the tools, toolsets and readers. */
export class ToolHost {
  readonly #toolsets: ServedToolset[] = [];
  readonly #stops: Stop[] = [];

  constructor(base: Base) {
    const { project, share, clock, logger } = base;
    const { dir, settings } = project;
    const parts = { ...base, dir };

    if (share.readers.has("files")) serveFiles(parts);
    if (share.readers.has("crawler")) serveCrawler(base);

    // The file tools keep their journal there.
    if (share.tools.size > 0) tryDataFolder(dir);
    for (const tool of project.runnable) if (share.tools.has(tool.name)) this.#stops.push(serveTool(tool, parts));

    for (const [name, toolset] of settings.toolsets) {
      const open = async (): ReturnType<typeof openToolset> =>
        openToolset(expanded(toolset, settings.env), { dir, clock, warn: logger.warn });

      if (share.tools.has(name)) this.#toolsets.push(new ServedToolset(name, toolset.fields, open, parts));
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#toolsets.map((toolset) => toolset.close()));
  }
}
