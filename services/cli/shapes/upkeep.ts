// The commands that look after what is stored.
import { Option } from "commander";
import { RUN, type Shape } from "./shape.ts";

export function addUpkeep(troupe: Shape): void {
  troupe
    .verb("forget", "erase a run with its children, forks and memories, for good")
    .argument("[run]", `${RUN}, or KIND:ID for an actor of your own`)
    .option("--subject <who>", "every run of this subject, and its whole memory")
    .option("--older-than <age>", "every run that ended longer ago than this, such as 30d")
    .option("--yes", "do not ask")
    .addOption(new Option("--dry-run", "only show what would go").conflicts("yes"))
    .examples("troupe forget --subject customer-41", "troupe forget --older-than 30d --dry-run")
    .does(() => import("../commands/forget.ts"), "forget");

  troupe
    .follower("release", "take a run or an actor out of quarantine")
    .argument("<run>", `${RUN}, or KIND:ID for another actor; with no option, today's code is tried again`)
    .addOption(new Option("--reconcile", "let today's code replace open work that has not begun").conflicts("abandon"))
    .option("--abandon", "end it as cancelled, without asking its code")
    .examples("troupe release nightly", "troupe release nightly --abandon")
    .does(() => import("../commands/steer.ts"), "release");

  troupe
    .verb("backup", "write the log to one SQLite file, while runs go on")
    .argument("<file>", "a new file")
    .examples("troupe backup ../troupe-monday.db")
    .does(() => import("../commands/backup.ts"), "backup");

  troupe
    .verb("migrate", "copy this folder's log into the one that TROUPE_STORE names")
    .examples("TROUPE_STORE=postgres://localhost/troupe troupe migrate")
    .does(() => import("../commands/migrate.ts"), "migrate");

  troupe
    .verb("rebuild", "make views again from the log, while runs go on")
    .argument("[view]", "core, search, or one of your projections; the default is all")
    .examples("troupe rebuild", "troupe rebuild search")
    .does(() => import("../commands/analytics.ts"), "rebuild");
}
