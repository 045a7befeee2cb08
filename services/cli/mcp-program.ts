// The shape of the command that serves MCP.
import type { Command } from "commander";
import { dollars, names } from "./arguments.ts";

const TOOLS = `
Tools:
  agent_NAME, workflow_NAME, goal    start a run
  search_NAME                        searches a knowledge base
  run_status, run_cancel             come with any tool that starts a run

In a client's settings:
  { "mcpServers": { "troupe": { "command": "troupe", "args": ["mcp", "--dir", "/path/to/project"] } } }`;

export function addMcpCommand(troupe: Command, exit: (status: number) => void): void {
  troupe
    .command("mcp")
    .description("offer agents, workflows, goals and knowledge to an MCP client, over standard input and output")
    .option("--dir <folder>", "the project's folder; the default is the current one")
    .option("--only <tools>", "the tools to offer, with commas; a * stands for any text", names)
    .option("--wait <time>", "how long a call waits before it gives the id of a run that has not ended", "50s")
    .option("--max-cost <usd>", "the cap for each run and its children; the default is 5", dollars)
    .option("--json", "print the tools that would be offered, and serve nothing")
    .addHelpText("after", TOOLS)
    .action(async (options) => exit(await (await import("./commands/mcp.ts")).mcp(options)));
}
