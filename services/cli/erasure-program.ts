// The shape of the command that erases.
import { type Command, Option } from "commander";

export function addErasureCommands(troupe: Command, exit: (status: number) => void): void {
  troupe
    .command("forget")
    .description("erase a run with its children, forks and memories; it cannot be undone")
    .argument("[run]", "a run's id, or KIND:ID for an actor of your own")
    .option("--subject <who>", "every run of this subject, and its whole memory")
    .option("--older-than <age>", "every run that ended longer ago than this, such as 30d")
    .option("--yes", "do not ask")
    .addOption(new Option("--dry-run", "only show what would go").conflicts("yes"))
    .option("--json", "print the result as JSON")
    .action(async (run, options) => exit(await (await import("./commands/forget.ts")).forget(run, options)));
}
