import { statSync } from "node:fs";
import { validateHeaderName, validateHeaderValue } from "node:http";
import { resolve } from "node:path";
import { Problem } from "../../../commands/problem.ts";
import type { Surroundings, Toolset } from "../../../infra/toolsets/port.ts";
import packageJson from "../../../package.json" with { type: "json" };
import type { McpServerSettings } from "../../project/toolsets/mcp.ts";
import { endGroup } from "../../tools/builtin/shell/process-group.ts";

const NO_TOOLS = [] as const;

export async function openMcpServer(settings: McpServerSettings, around: Surroundings): Promise<Toolset> {
  if (settings.disabled) return { members: async () => NO_TOOLS, close: async () => {} };

  const { McpToolset } = await import("../../../infra/toolsets/mcp/toolset.ts");
  const { version } = packageJson;
  const { command, args = [], env = {} } = settings;

  if (command !== undefined) {
    const { StdioLink } = await import("../../../infra/toolsets/mcp/stdio.ts");
    const program = { command, args, env, cwd: folderOf(settings, around), endGroup };
    return new McpToolset({ label: command, version, connect: () => new StdioLink(program) }, around);
  }

  const { HttpLink } = await import("../../../infra/toolsets/mcp/http.ts");
  const endpoint = { url: addressOf(settings), headers: headersOf(settings) };
  return new McpToolset({ label: endpoint.url.origin, version, connect: () => new HttpLink(endpoint) }, around);
}

/** Node would blame the command for a folder that is missing. */
function folderOf({ cwd = "." }: McpServerSettings, { dir }: Surroundings): string {
  const folder = resolve(dir, cwd);
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return folder;

  throw new Problem("invalid", `its "cwd" is not a folder: ${folder}`);
}

/** These messages leave the value out, since it may hold a key. */
function addressOf({ url = "" }: McpServerSettings): URL {
  const address = URL.canParse(url) ? new URL(url) : undefined;

  if (!address || !/^https?:$/.test(address.protocol)) {
    throw new Problem("invalid", 'its "url" is not an address such as https://example.com/mcp');
  }
  if (address.username || address.password) {
    throw new Problem("invalid", 'its "url" holds a user or a password. Give an Authorization under "headers"');
  }

  return address;
}

function headersOf({ headers = {} }: McpServerSettings): Record<string, string> {
  for (const [name, value] of Object.entries(headers)) {
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    } catch {
      throw new Problem("invalid", `its header "${name}" has a character that HTTP does not allow. Take that out`);
    }
  }

  return headers;
}
