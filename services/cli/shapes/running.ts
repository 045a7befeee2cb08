// The commands that start runs, take them up and stop them.
import { Option } from "commander";
import { RUN, type Shape } from "./shape.ts";
import { collect, dollars } from "./values.ts";

export function addRunning(troupe: Shape): void {
  const starter = (name: string, description: string): Shape =>
    troupe
      .follower(name, description)
      .option("--id <id>", "name the run; an id that exists is attached to")
      .option("--model <model>", "PROVIDER/MODEL, in place of the settings'; several, with commas, in failover order")
      .option("--max-cost <usd>", "the cap for the run and its children; the default is 5", dollars)
      .addOption(new Option("--priority <level>", "its share of a busy provider").choices(["low", "normal", "high"]))
      .option("--allow <pattern>", "a shell command that needs no approval; may be repeated", collect)
      .option("--subject <who>", "whose data the run holds");

  starter("run", "plan, debate and carry out a goal, or run an agent or workflow")
    .usage('[options] "GOAL"')
    .argument("[goal...]", "the goal, or the agent's task, in quotes")
    .addOption(new Option("--agent <name>", "run this agent").conflicts(["workflow", "debate"]))
    .addOption(new Option("--workflow <name>", "run this workflow").conflicts("debate"))
    .option("--input <json>", "the workflow's input: JSON, @FILE of JSON or YAML, or - for standard input")
    .addOption(new Option("--debate <when>", "when a plan is debated").choices(["auto", "always"]))
    .option("--image <file>", "an image for the agent to look at; may be repeated", collect)
    .examples(
      'troupe run "Find the three largest source files and describe them in NOTES.md"',
      'troupe run --agent fixer "Make the tests pass" --allow "npm test" --detach',
      `troupe run --workflow refund --input '{"order": "9"}' --id refund-9`,
    )
    .does(() => import("../commands/start.ts"), "start");

  starter("chat", "work with an agent, one message at a time")
    .argument("[message...]", "your message; without one it is asked for, or each line of a pipe is one")
    .option("--agent <name>", "work with this agent in place of the Coder")
    .examples("troupe chat", 'troupe chat --id parser "Now add a test for that"')
    .does(() => import("../commands/chat.ts"), "chat");

  troupe
    .follower("resume", "take up a run that was interrupted or is waiting")
    .argument("[run]", `${RUN}; the default is the newest that was interrupted, or else is unfinished`)
    .option("--max-cost <usd>", "change its cap to so many dollars in all", dollars)
    .examples("troupe resume", "troupe resume nightly --max-cost 10")
    .does(() => import("../commands/steer.ts"), "resume");

  troupe
    .follower("cancel", "stop a run and its children")
    .argument("<run>", RUN)
    .examples("troupe cancel nightly")
    .does(() => import("../commands/steer.ts"), "cancel");

  troupe
    .follower("undo", "take back the calls of a run that has ended, newest first")
    .argument("<run>", RUN)
    .examples("troupe undo refund-9")
    .does(() => import("../commands/steer.ts"), "undo");

  troupe
    .verb("send", "send any command to a run or an actor")
    .argument("<type>", "such as agent.start")
    .argument("<to>", "the id of the run or actor")
    .argument("[data]", "JSON, @FILE of JSON or YAML, or - for standard input", "{}")
    .option("--id <id>", "the command's own id, which makes it safe to send again")
    .examples(`troupe send agent.start ticket-812 '{"agent": "support", "task": "Refund order 9"}'`)
    .does(() => import("../commands/send.ts"), "send");
}
