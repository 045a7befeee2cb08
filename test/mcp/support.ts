import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import type { JsonObject } from "../../events/json.ts";
import { McpServerSettings } from "../../services/project/toolsets/mcp.ts";
import { openMcpServer } from "../../services/system/toolsets/mcp.ts";
import { folder } from "../support/folder.ts";
import { VirtualClock } from "../support/virtual-clock.ts";

export const pathOf = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));
export const programOf = (name: string) => pathOf(`../../node_modules/@modelcontextprotocol/${name}/dist/index.js`);

export const node = (...args: string[]) => ({ command: process.execPath, args });
export const standIn = (...args: string[]) => node(pathOf("stand-in.mjs"), ...args);

/** A toolset by itself, with a clock that stands still. */
export async function connect(settings: object, dir = folder()) {
  const clock = new VirtualClock();
  const warnings: string[] = [];
  const warn = (_details: object, message: string) => void warnings.push(message);

  const toolset = await openMcpServer(McpServerSettings.parse(settings), { dir, clock, warn });
  onTestFinished(() => toolset.close());

  async function member(name: string) {
    const found = (await toolset.members()).find((each) => each.name === name);
    if (!found) throw new Error(`there is no ${name}`);
    return found;
  }

  const call = async (name: string, input: JsonObject = {}, signal = new AbortController().signal) =>
    (await member(name)).run(input, { key: "key-1", signal });

  return { toolset, member, call, clock, warnings, dir };
}

/** The messages of one method that the stdio stand-in has been sent. Each of its starts is a `start`. */
export function heard(dir: string, method: string) {
  const file = join(dir, "heard.jsonl");
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];

  return lines.map((line) => JSON.parse(line)).filter((message) => message.method === method);
}
