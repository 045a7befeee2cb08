import { PLUGIN_TOOLS } from "../../commands/generator.ts";
import type { Outcome } from "../../commands/letter.ts";
import type { Json } from "../../events/json.ts";
import { defineTool } from "../tools/define.ts";
import { serveTool, type ToolParts } from "../tools/serve.ts";
import type { Installer, InstallerParts } from "./installer.ts";
import { INSTALL_SHAPE } from "./shape.ts";

/** It is served like any tool, and offered to no agent but the Tool Generator. */
export function serveInstaller(parts: InstallerParts & ToolParts): void {
  let loaded: Promise<Installer> | undefined;

  const installer = (): Promise<Installer> => {
    loaded ??= import("./installer.ts").then(({ Installer }) => new Installer(parts));
    return loaded;
  };

  const tool = defineTool({
    ...INSTALL_SHAPE,
    approval: async (proposal, { signal }) => (await installer()).screen(proposal, signal),
    run: async (proposal, { signal }) => (await installer()).install(proposal, signal),
  });
  serveTool(tool, parts);

  parts.bus.serve(PLUGIN_TOOLS, async (): Promise<Outcome> => {
    // It was another process that installed the plugin, if a run was resumed here.
    await parts.reload().catch(() => {});
    return { status: "done", value: (await import("./installer.ts")).pluginToolsOf(parts.project) as Json };
  });
}
