// The shape of the commands that ask about all runs at once.
import { type Command, Option } from "commander";
import { count } from "./arguments.ts";

const TIME = "a time such as 2026-03-01 or 2026-03-01T09:30, or an age such as 24h";

export function addAnalyticsCommands(troupe: Command, exit: (status: number) => void): void {
  const commands = (): Promise<typeof import("./commands/analytics.ts")> => import("./commands/analytics.ts");

  const command = (name: string, description: string): Command =>
    troupe.command(name).description(description).option("--json", "print the result as JSON");
  const tabular = (name: string, description: string): Command =>
    command(name, description).addOption(new Option("--csv", "print it as CSV, for a spreadsheet").conflicts("json"));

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
    .action(async (options) => exit(await (await commands()).runs(options)));

  tabular("stats", "show cost, failures and latency by agent, model and tool")
    .option("--by <what>", "only by agent, model or tool")
    .option("--since <time>", `at or after ${TIME}`)
    .option("--until <time>", "before it")
    .action(async (options) => exit(await (await commands()).stats(options)));

  tabular("sql", "query the views, which it cannot change")
    .argument("[query]", "one SELECT; without it, the tables and their columns are listed")
    .argument("[values...]", "the text of $1, $2 and so on")
    .action(async (query, values, options) => exit(await (await commands()).sql(query, values, options)));

  command("rebuild", "make views again from the log, while runs go on")
    .argument("[view]", "core, search, or one of your projections; the default is all")
    .action(async (view, options) => exit(await (await commands()).rebuild(view, options)));
}
