// Picks the adapter of a toolset. Its client is loaded only when a run needs it.
import type { Surroundings, Toolset } from "../../../infra/toolsets/port.ts";
import type { ToolsetSettings } from "../../project/toolsets/settings.ts";

export async function openToolset({ kind, fields }: ToolsetSettings, around: Surroundings): Promise<Toolset> {
  switch (kind) {
    case "mcp":
      return (await import("./mcp.ts")).openMcpServer(fields, around);
    case "api":
      return (await import("./apis.ts")).openApi(fields, around);
    case "db":
      return (await import("./databases.ts")).openDatabase(fields, around);
  }
}
