// The commands that work from one run's history.
import { Option } from "commander";
import { RUN, type Shape } from "./shape.ts";
import { collect, count, dollars, names } from "./values.ts";

const EVENT = 'an event\'s number, as "troupe events RUN" prints it';

export function addHistory(troupe: Shape): void {
  addReading(troupe);
  addReplaying(troupe);
  addExports(troupe);
}

function addReading(troupe: Shape): void {
  troupe
    .verb("show", "show a run's steps, result, cost and changes")
    .argument("[run]", `${RUN}; the default is the newest`)
    .examples("troupe show", "troupe show nightly --json")
    .does(() => import("../commands/read.ts"), "show");

  troupe
    .verb("events", "print the events of a run and its children, or of the whole log", { json: "print JSON Lines" })
    .argument("[run]", RUN)
    .option("--follow", "go on printing them as they come")
    .examples("troupe events nightly", "troupe events --follow --json")
    .does(() => import("../commands/read.ts"), "events");

  troupe
    .verb("why", "show the answers, replies, calls and passages behind a result")
    .argument("<run>", RUN)
    .examples("troupe why refund-9")
    .does(() => import("../commands/explain.ts"), "why");

  troupe
    .verb("diff", "compare two runs: path, tools, output, tokens, cost and time")
    .argument("<run>", RUN)
    .argument("<other>", "another's")
    .examples("troupe diff nightly nightly-fork")
    .does(() => import("../commands/explain.ts"), "diff");
}

function addReplaying(troupe: Shape): void {
  troupe
    .verb("replay", "step through a run offline, or check it against today's code")
    .argument("[run]", `${RUN}, or KIND:ID for another actor`)
    .addOption(new Option("--at <n>", `show the state and the request at ${EVENT}`).argParser(count).conflicts("check"))
    .option("--check", "report the first place where today's code and definitions would go differently")
    .addOption(new Option("--all", "check every run, and name those that would be quarantined").conflicts("at"))
    .examples("troupe replay nightly --at 12", "troupe replay --check --all")
    .does(() => import("../commands/replay.ts"), "replay");

  troupe
    .follower("fork", "start a run that shares another's beginning, at no new cost")
    .argument("<run>", RUN)
    .option("--at <n>", `the last that they share: ${EVENT}; for a failed run, the default is before the cause`, count)
    .option("--id <id>", "name the fork; the default is RUN-fork")
    .option("--model <model>", "PROVIDER/MODEL, for all its agents from there on")
    .addOption(new Option("--prompt <name>", "this prompt, as it is now, for one agent").conflicts("instructions"))
    .option("--instructions <text>", "these instructions for one agent")
    .option("--agent <name>", "which agent changes; by itself, to what the files now say")
    .option("--message <text>", "in place of the event's, if it is the user's; otherwise one more")
    .option("--result <output>", "in place of the tool's result that the event holds: JSON or text, @FILE, or -")
    .addOption(
      new Option(
        "--calls <rule>",
        "for calls that change something: ask before a new one (the default), allow new ones, or repeat all",
      ).choices(["ask", "allow", "repeat"]),
    )
    .option("--max-cost <usd>", "its cap, which counts what it shares too", dollars)
    .examples(
      "troupe fork nightly",
      "troupe fork nightly --agent fixer",
      "troupe fork nightly --at 12 --model anthropic/claude-opus-5-5",
      'troupe fork nightly --at 12 --message "Look at the fixtures first"',
    )
    .does(() => import("../commands/fork.ts"), "fork");
}

function addExports(troupe: Shape): void {
  troupe
    .verb("export", "print a run and its children as JSON Lines, for import or test")
    .argument("<run>", RUN)
    .option("--redact", "mask its subject, images, and what looks like a secret or personal data")
    .option("--hide <text>", "redact, and mask this text too; may be repeated", collect)
    .examples("troupe export refund-9 --redact > tests/refund.jsonl")
    .does(() => import("../commands/export.ts"), "exportRun");

  troupe
    .verb("import", "add an exported run to the log")
    .argument("<file>", "the export, or - for standard input")
    .option("--id <id>", "give it another id")
    .examples("troupe import refund.jsonl --id from-production")
    .does(() => import("../commands/export.ts"), "importRun");

  troupe
    .verb("test", "check exported runs against this folder's files, offline")
    .argument("<path...>", "exports, or folders of them; NAME.expect.yaml beside NAME.jsonl adds assertions")
    .option("--live", "run them again on a real model, with the recorded tools and answers")
    .option("--model <list>", "the models to compare, each by itself", names)
    .option("--max-cost <usd>", "the cap for each run", dollars)
    .examples("troupe test tests", "troupe test tests --live --model gemini/gemini-3.8-flash")
    .does(() => import("../commands/test.ts"), "test");
}
