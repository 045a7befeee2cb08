// The command line's shape. Each command's code is loaded only when it is run, so that help is quick.
import { Command, Option } from "commander";
import packageJson from "../../package.json" with { type: "json" };
import { addAnalyticsCommands } from "./analytics-program.ts";
import { collect, count, dollars, names } from "./arguments.ts";
import { addErasureCommands } from "./erasure-program.ts";
import { addGatewayCommands } from "./gateway-program.ts";
import { addHistoryCommands } from "./history-program.ts";
import { addKnowledgeCommands } from "./knowledge-program.ts";
import { addMcpCommand } from "./mcp-program.ts";
import { addToolCommands } from "./tools-program.ts";

const RUN = "a run's id";
const REQUEST = "a request's id, if the run is waiting on more than one";

const EXAMPLES = `
Examples:
  troupe run "Find the three largest source files and describe them in NOTES.md"
  troupe run --agent fixer "Make the tests pass" --allow "npm test"
  troupe run --workflow refund --input '{"order": "9"}' --id refund-9`;

const SHARES = `
A share is a list, with commas, of:
  agent, workflow, orchestrator    the runs of that kind
  KIND, plugins                    one kind of your own actors, or all of them
  knowledge, crawler               knowledge bases and memory; the fetching of sites for them
  provider:NAME, provider          one provider, or all that have their keys here
  tool:NAME, tools                 one tool, or all; they work in this folder`;

const STATUSES = `
Exit status:
  0    completed, or done as asked        3    waiting for a person
  1    failed, rejected or cancelled      130  interrupted, and resumable
  2    a wrong call or file`;

const starting = (): Promise<typeof import("./commands/start.ts")> => import("./commands/start.ts");
const steering = (): Promise<typeof import("./commands/steer.ts")> => import("./commands/steer.ts");
const reading = (): Promise<typeof import("./commands/read.ts")> => import("./commands/read.ts");
const tending = (): Promise<typeof import("./commands/cluster.ts")> => import("./commands/cluster.ts");

/** `exit` is given the status of the command that was run. */
export function program(exit: (status: number) => void): Command {
  const troupe = new Command("troupe")
    .description("Runs AI agents as event-sourced actors, so that a run survives any crash.")
    .version(packageJson.version)
    .addHelpText("after", `${EXAMPLES}\n${STATUSES}`)
    .exitOverride();

  const command = (name: string, description: string): Command =>
    troupe.command(name).description(description).option("--json", "print the result as JSON");

  /** A command that lets a run go on, and follows it. */
  const follower = (name: string, description: string): Command =>
    command(name, description).option("--detach", "leave the run to a background process, or to the cluster");

  /** A command that starts a run. */
  const starter = (name: string, description: string): Command =>
    follower(name, description)
      .option("--id <id>", "name the run; an id that exists is attached to")
      .option("--model <model>", "PROVIDER/MODEL, in place of the settings'; several, with commas, in failover order")
      .option("--max-cost <usd>", "the cap for the run and its children; the default is 5", dollars)
      .addOption(new Option("--priority <level>", "its share of a busy provider").choices(["low", "normal", "high"]))
      .option("--allow <pattern>", "a shell command that needs no approval; may be repeated", collect)
      .option("--subject <who>", "whose data the run holds");

  starter("run", "plan, debate and carry out a goal, or run one agent or workflow")
    .usage('[options] "GOAL"')
    .argument("[goal...]", "the goal, or the agent's task, in quotes")
    .addOption(new Option("--agent <name>", "run this agent").conflicts(["workflow", "debate"]))
    .addOption(new Option("--workflow <name>", "run this workflow").conflicts("debate"))
    .option("--input <json>", "the workflow's input")
    .addOption(new Option("--debate <when>", "when a plan is debated").choices(["auto", "always"]))
    .option("--image <file>", "an image for the agent to look at; may be repeated", collect)
    .addHelpText("after", EXAMPLES)
    .action(async (goal, options) => exit(await (await starting()).start(goal, options)));

  starter("chat", "work with a Coder, one message at a time; --id takes a conversation up again")
    .argument("[message...]", "your message; without one it is asked for, or each line of a pipe is one")
    .option("--agent <name>", "work with this agent in place of the Coder")
    .action(async (words, options) => exit(await (await import("./commands/chat.ts")).chat(words, options)));

  follower("say", "answer a run's question, or give it a message for its next turn")
    .argument("<run>", RUN)
    .argument("<text...>", "what to say")
    .option("--request <id>", "the question, if the run is waiting on more than one")
    .action(async (run, words, options) => exit(await (await steering()).tell(run, words, options)));

  follower("resume", "take up a run that was interrupted or is waiting")
    .argument("[run]", `${RUN}; the default is the newest that is unfinished`)
    .option("--max-cost <usd>", "change its cap to so many dollars in all", dollars)
    .action(async (run, options) => exit(await (await steering()).resume(run, options)));

  follower("approve", "let a call or a step go ahead")
    .argument("<run>", RUN)
    .argument("[request]", REQUEST)
    .option("--always", "also approve calls like it for the rest of the run")
    .addOption(new Option("--edit <json>", "change these fields of its input first").conflicts("always"))
    .action(async (run, request, options) => exit(await (await steering()).approve(run, request, options)));

  follower("deny", "turn a call or a step down")
    .argument("<run>", RUN)
    .argument("[request]", REQUEST)
    .option("--reason <text>", "what the agent is told")
    .action(async (run, request, options) => exit(await (await steering()).deny(run, request, options)));

  follower("resolve", "say how a call with an unknown outcome turned out")
    .argument("<run>", RUN)
    .argument("[request]", REQUEST)
    .addOption(
      new Option("--done <output>", "it happened, with this output (JSON or text)").conflicts(["retry", "failed"]),
    )
    .addOption(new Option("--retry", "run it again with the same key, though it may have happened").conflicts("failed"))
    .option("--failed", "it did not happen")
    .action(async (run, request, options) => exit(await (await steering()).resolve(run, request, options)));

  follower("cancel", "stop a run and its children")
    .argument("<run>", RUN)
    .action(async (run, options) => exit(await (await steering()).cancel(run, options)));

  follower("undo", "take back the calls of a run that has ended, newest first")
    .argument("<run>", RUN)
    .action(async (run, options) => exit(await (await steering()).undo(run, options)));

  command("show", "show a run's steps, result and cost")
    .argument("<run>", RUN)
    .action(async (run, options) => exit(await (await reading()).show(run, options)));

  command("events", "print the events of a run and its children, or of the whole log")
    .argument("[run]", RUN)
    .option("--follow", "go on printing them as they come")
    .action(async (run, options) => exit(await (await reading()).events(run, options)));

  addAnalyticsCommands(troupe, exit);
  addHistoryCommands(troupe, exit);
  addErasureCommands(troupe, exit);
  addToolCommands(troupe, exit);
  addMcpCommand(troupe, exit);
  addKnowledgeCommands(troupe, exit);

  command("send", "send any command to a run or an actor")
    .argument("<type>", "such as agent.start")
    .argument("<to>", "the id of the run or actor")
    .argument("[data]", "JSON, or - to read it from standard input", "{}")
    .option("--id <id>", "the command's own id, which makes it safe to send again")
    .action(async (type, to, data, options) =>
      exit(await (await import("./commands/send.ts")).send(type, to, data, options)),
    );

  addGatewayCommands(troupe, exit);

  command("host", "do the work of a cluster, or of this folder, until stopped")
    .option("--actors <list>", "the share to host; the default is everything", names)
    .option("--capacity <count>", "how many actors may have calls in flight; the default is 1000", count)
    .option("--port <port>", "serve /healthz, /readyz and /metrics on this port", count)
    .option("--bind <address>", "the address that they are served on", "127.0.0.1")
    .option("--grace <time>", "how long a drain waits for calls that are safe to repeat", "10s")
    .option("--reset-bus", "first replace the bus's events with this log's")
    .addHelpText("after", SHARES)
    .action(async (options) => exit(await (await import("./commands/host.ts")).host(options)));

  command("hosts", "list a cluster's hosts, and what each runs").action(async (options) =>
    exit(await (await tending()).hosts(options)),
  );

  command("dead-letters", "list the commands that a cluster turned down with nobody listening")
    .addOption(new Option("--resend <numbers>", "send these again, or all").argParser(names).conflicts("drop"))
    .option("--drop <numbers>", "throw these away, or all", names)
    .action(async (options) => exit(await (await tending()).deadLetters(options)));

  command("contracts", "write the JSON Schemas and the AsyncAPI document of this folder's commands and events")
    .argument("[dir]", "where to write them", "contracts")
    .action(async (dir, options) => exit(await (await import("./commands/contracts.ts")).contracts(dir, options)));

  command("migrate", "copy this folder's log into the one that TROUPE_STORE names").action(async (options) =>
    exit(await (await import("./commands/migrate.ts")).migrate(options)),
  );

  command("backup", "write the log to one SQLite file, while runs go on")
    .argument("<file>", "a new file")
    .action(async (file, options) => exit(await (await import("./commands/backup.ts")).backup(file, options)));

  command("prompts", "list the prompts with their versions, or print one to copy")
    .argument("[name]", "the prompt to print")
    .option("--built-in", "leave out the files in prompts/")
    .action(async (name, options) => exit(await (await import("./commands/prompts.ts")).prompts(name, options)));

  command("check", "check this folder's settings, agents, workflows, prompts and plugins, and run nothing")
    .option("--schemas", "also write JSON Schemas for editors into .troupe/schemas/")
    .action(async (options) => exit(await (await import("./commands/check.ts")).check(options)));

  command("doctor", "check the settings, stores, bus and models, and say how to fix what is wrong")
    .option("--offline", "skip the one small request to each model, which costs a fraction of a cent")
    .action(async (options) => exit(await (await import("./commands/doctor.ts")).doctor(options)));

  command("tour", "watch a goal being run on an example, with a scripted model and no key")
    .option("--prefer-my-model", "use your own model, if one is set up")
    .action(async (options) => exit(await (await import("./commands/tour.ts")).tour(options)));

  return troupe;
}
