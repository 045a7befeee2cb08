// The shape of the commands that work from a run's history.
import { type Command, Option } from "commander";
import { collect, count, dollars, names } from "./arguments.ts";

const RUN = "a run's id";
const EVENT = 'an event\'s number, as "troupe events RUN" prints it';

const replaying = (): Promise<typeof import("./commands/replay.ts")> => import("./commands/replay.ts");
const explaining = (): Promise<typeof import("./commands/explain.ts")> => import("./commands/explain.ts");
const carrying = (): Promise<typeof import("./commands/export.ts")> => import("./commands/export.ts");

export function addHistoryCommands(troupe: Command, exit: (status: number) => void): void {
  const command = (name: string, description: string): Command =>
    troupe.command(name).description(description).option("--json", "print the result as JSON");

  command("replay", "step through a run, or check it against today's code; no model or tool is called")
    .argument("[run]", `${RUN}, or KIND:ID for another actor`)
    .addOption(new Option("--at <n>", `show the state and the request at ${EVENT}`).argParser(count).conflicts("check"))
    .option("--check", "report the first place where today's code and definitions would go differently")
    .addOption(new Option("--all", "check every run, and name those that would be quarantined").conflicts("at"))
    .action(async (run, options) => exit(await (await replaying()).replay(run, options)));

  command("release", "take a run or an actor out of quarantine; by itself, it tries today's code again")
    .argument("<run>", `${RUN}, or KIND:ID for another actor`)
    .addOption(new Option("--reconcile", "let today's code replace open work that has not begun").conflicts("abandon"))
    .option("--abandon", "end it as cancelled, without asking its code")
    .action(async (run, options) => exit(await (await import("./commands/steer.ts")).release(run, options)));

  command("fork", "start a run that shares the beginning of another, and does not pay for it again")
    .argument("<run>", RUN)
    .requiredOption("--at <n>", `the last that they share: ${EVENT}`, count)
    .option("--id <id>", "name the fork; the default is RUN-fork")
    .option("--model <model>", "PROVIDER/MODEL, for all its agents from there on")
    .addOption(new Option("--prompt <name>", "this prompt, as it is now, for one agent").conflicts("instructions"))
    .option("--instructions <text>", "these instructions for one agent")
    .option("--agent <name>", "which agent; the default is that of the event")
    .option("--message <text>", "in place of the event's, if it is the user's; otherwise one more")
    .option("--result <output>", "in place of the tool's result that the event holds (JSON or text)")
    .addOption(
      new Option(
        "--calls <rule>",
        "for calls that change something: ask before a new one (the default), allow new ones, or repeat all",
      ).choices(["ask", "allow", "repeat"]),
    )
    .option("--max-cost <usd>", "its cap, which counts what it shares too", dollars)
    .option("--detach", "leave the run to a background process, or to the cluster")
    .action(async (run, options) => exit(await (await import("./commands/steer.ts")).fork(run, options)));

  command("diff", "compare two runs: path, tools, output, tokens, cost and time")
    .argument("<run>", RUN)
    .argument("<other>", "another's")
    .action(async (run, other, options) => exit(await (await explaining()).diff(run, other, options)));

  command("why", "show the commands, answers, replies, calls and passages behind a result")
    .argument("<run>", RUN)
    .action(async (run, options) => exit(await (await explaining()).why(run, options)));

  command("export", "print a run and its children as JSON Lines, for import or test")
    .argument("<run>", RUN)
    .option("--redact", "mask its subject, images, and what looks like a secret or personal data")
    .option("--hide <text>", "redact, and mask this text too; may be repeated", collect)
    .action(async (run, options) => exit(await (await carrying()).exportRun(run, options)));

  command("import", "add an exported run to the log")
    .argument("<file>", "the export, or - for standard input")
    .option("--id <id>", "give it another id")
    .action(async (file, options) => exit(await (await carrying()).importRun(file, options)));

  command("test", "check exported runs against this folder's definitions, with no key or server")
    .argument("<path...>", "exports, or folders of them; NAME.expect.yaml beside NAME.jsonl adds assertions")
    .option("--live", "run them again on a real model, with the recorded tools and answers")
    .option("--model <list>", "the models to compare, each by itself", names)
    .option("--max-cost <usd>", "the cap for each run", dollars)
    .action(async (paths, options) => exit(await (await import("./commands/test.ts")).test(paths, options)));
}
