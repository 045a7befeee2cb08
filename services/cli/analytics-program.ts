// The shape of the commands that ask about all runs at once.
import type { Command } from "commander";
import { count } from "./arguments.ts";

export function addAnalyticsCommands(troupe: Command, exit: (status: number) => void): void {
  troupe
    .command("runs")
    .description("list runs, newest first")
    .option("--json", "print the result as JSON")
    .option("--limit <count>", "at most this many; the default is 20, or all as JSON", count)
    .action(async (options) => exit(await (await import("./commands/read.ts")).runs(options)));
}
