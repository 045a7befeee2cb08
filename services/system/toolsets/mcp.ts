import type { Surroundings, Toolset } from "../../../infra/toolsets/port.ts";
import type { McpServerSettings } from "../../project/toolsets/mcp.ts";

export async function openMcpServer(_settings: McpServerSettings, _around: Surroundings): Promise<Toolset> {
  throw new Error("not built");
}
