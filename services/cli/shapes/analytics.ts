// The commands that ask about all runs at once.
import { Option } from "commander";
import type { Shape } from "./shape.ts";
import { count } from "./values.ts";

const TIME = "a time such as 2026-03-01 or 2026-03-01T09:30, or an age such as 24h";

export function addAnalytics(troupe: Shape): void {
  const tabular = (name: string, description: string): Shape =>
    troupe.verb(name, description).addOption(new Option("--csv", "print CSV, for a spreadsheet").conflicts("json"));

  tabular("runs", "list runs, newest first")
    .option("--status <status>", 'only those with this status, or all that are "unfinished"')
    .option("--kind <kind>", "only those of this kind, such as agent, workflow or orchestrator")
    .option("--name <name>", "only those of this agent or workflow")
    .option("--subject <who>", "only those that hold this subject's data")
    .option("--text <text>", "only those whose id, name or task holds this")
    .option("--since <time>", `started at or after ${TIME}`)
    .option("--until <time>", "started before it")
    .option("--limit <count>", "at most this many; the default is 20, or all as JSON or CSV", count)
    .option("--after <run>", "the next page: those that follow this run in the list")
    .examples("troupe runs --status waiting", "troupe runs --since 24h --csv > runs.csv")
    .does(() => import("../commands/analytics.ts"), "runs");

  tabular("stats", "show cost, failures and latency by agent, model and tool")
    .option("--by <what>", "only by agent, model or tool")
    .option("--since <time>", `at or after ${TIME}`)
    .option("--until <time>", "before it")
    .examples("troupe stats --by model --since 7d")
    .does(() => import("../commands/analytics.ts"), "stats");

  tabular("sql", "query the views, which it cannot change")
    .argument("[query]", "one SELECT; without it, the tables and their columns are listed")
    .argument("[values...]", "the text of $1, $2 and so on")
    .examples("troupe sql", "troupe sql 'select id, cost from agent_runs where agent = $1' support")
    .does(() => import("../commands/analytics.ts"), "sql");
}
