// The commands that open a folder or a cluster to other programs.
import { Option } from "commander";
import type { Shape } from "./shape.ts";
import { collect, count, dollars, names, whole } from "./values.ts";

const SHARES = `
A share is a list, with commas, of:
  agent, workflow, orchestrator    the runs of that kind
  KIND, plugins                    one kind of your own actors, or all of them
  knowledge, crawler               knowledge bases and memory; their crawling
  provider:NAME, provider          one provider, or all that have keys here
  tool:NAME, tools                 one tool, or all; they work in this folder`;

const ROLES = `
Roles:
  viewer      reads runs, events and metrics, and searches
  operator    also starts, messages, funds, forks and cancels runs
  approver    also approves, denies, resolves and answers
  admin       does everything, and manages tokens`;

const MCP_TOOLS = `
Tools:
  agent_NAME, workflow_NAME, goal    start a run
  search_NAME                        searches a knowledge base
  run_status, run_cancel             come with any tool that starts a run

In a client's settings:
  { "mcpServers": { "troupe": { "command": "troupe", "args": ["mcp", "--dir", "/path/to/project"] } } }`;

export function addHosting(troupe: Shape): void {
  addGateway(troupe);
  addTokens(troupe.group("tokens", "list, create and revoke the gateway's tokens"));
  addMcp(troupe);
  addCluster(troupe);
}

function working(command: Shape): Shape {
  return command
    .option("--actors <list>", "the share to host; the default is everything", names)
    .option("--capacity <count>", "how many actors may have calls in flight; the default is 1000", count)
    .option("--grace <time>", "how long a drain waits for calls that are safe to repeat", "10s")
    .addHelpText("after", SHARES);
}

function addGateway(troupe: Shape): void {
  const json = "print the address as JSON";

  working(troupe.verb("serve", "serve the dashboard and the HTTP gateway, and host actors", { json }))
    .addOption(new Option("--no-actors", "host nothing, and leave the work to other processes"))
    .option("--port <port>", "the default is 4747, and 0 takes any that is free", whole)
    .option("--bind <address>", "the address to listen on; the default is 127.0.0.1")
    .option("--allow-host <names>", "names that it is reached by, besides localhost and addresses", names)
    .option("--tls-cert <file>", "a certificate, in PEM")
    .option("--tls-key <file>", "its private key")
    .option("--rate <count>", "requests a second for each token; the default is 200", count)
    .examples(
      "troupe serve",
      "troupe serve --bind 0.0.0.0 --allow-host troupe.example.com --tls-cert cert.pem --tls-key key.pem",
    )
    .does(() => import("../commands/serve.ts"), "serve");
}

function addTokens(tokens: Shape): void {
  tokens.addHelpText("after", ROLES).examples("troupe tokens", "troupe tokens create prometheus --role viewer");

  tokens
    .fallback("list", "list the tokens that are in force")
    .examples("troupe tokens list")
    .does(() => import("../commands/tokens.ts"), "list");

  tokens
    .verb("create", "make a token, and print it this once")
    .argument("<name>", "whose it is; its commands are recorded under this")
    .requiredOption("--role <role[:agents]>", "a role, or one for some agents and workflows; may be repeated", collect)
    .addHelpText("after", ROLES)
    .examples(
      "troupe tokens create prometheus --role viewer",
      "troupe tokens create helpdesk --role operator:support,refund --role approver:refund",
    )
    .does(() => import("../commands/tokens.ts"), "create");

  tokens
    .verb("revoke", "end a token at once, in every gateway")
    .argument("<name>", "the token's")
    .examples("troupe tokens revoke helpdesk")
    .does(() => import("../commands/tokens.ts"), "revoke");
}

function addMcp(troupe: Shape): void {
  const json = "print the tools that would be offered, and serve nothing";

  troupe
    .verb("mcp", "offer agents, workflows, goals and knowledge to an MCP client", { json })
    .option("--dir <folder>", "the project's folder; the default is the current one")
    .option("--only <tools>", "the tools to offer, with commas; a * stands for any text", names)
    .option("--wait <time>", "how long a call waits before it gives the id of a run that has not ended", "50s")
    .option("--max-cost <usd>", "the cap for each run and its children; the default is 5", dollars)
    .addHelpText("after", MCP_TOOLS)
    .examples('troupe mcp --only "agent_*,search_handbook" --max-cost 1')
    .does(() => import("../commands/mcp.ts"), "mcp");
}

function addCluster(troupe: Shape): void {
  working(troupe.verb("host", "do the work of a cluster, or of this folder, until stopped"))
    .option("--port <port>", "serve /healthz, /readyz and /metrics on this port", count)
    .option("--bind <address>", "the address that they are served on", "127.0.0.1")
    .option("--reset-bus", "first replace the bus's events with this log's")
    .examples("troupe host", "troupe host --actors provider:anthropic --port 9100")
    .does(() => import("../commands/host.ts"), "host");

  troupe
    .verb("hosts", "list a cluster's hosts, and what each runs")
    .examples("troupe hosts")
    .does(() => import("../commands/cluster.ts"), "hosts");

  troupe
    .verb("dead-letters", "list the commands that a cluster turned down unheard")
    .addOption(new Option("--resend <numbers>", "send these again, or all").argParser(names).conflicts("drop"))
    .option("--drop <numbers>", "throw these away, or all", names)
    .examples("troupe dead-letters", "troupe dead-letters --resend 3,4")
    .does(() => import("../commands/cluster.ts"), "deadLetters");

  troupe
    .verb("contracts", "write JSON Schemas and AsyncAPI for the commands and events")
    .argument("[dir]", "where to write them", "contracts")
    .examples("troupe contracts api/troupe")
    .does(() => import("../commands/contracts.ts"), "contracts");
}
