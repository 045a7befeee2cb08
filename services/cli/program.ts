// The command line's shape. Each command's code is loaded only when it is run, so that help is quick.
import type { Command } from "commander";
import packageJson from "../../package.json" with { type: "json" };
import { addAnalytics } from "./shapes/analytics.ts";
import { addAnswering } from "./shapes/answering.ts";
import { addHistory } from "./shapes/history.ts";
import { addHosting } from "./shapes/hosting.ts";
import { addKnowledge } from "./shapes/knowledge.ts";
import { addProject } from "./shapes/project.ts";
import { addRunning } from "./shapes/running.ts";
import { Shape } from "./shapes/shape.ts";
import { addUpkeep } from "./shapes/upkeep.ts";

const GROUPS = {
  "Your folder:": addProject,
  "Running:": addRunning,
  "Answering a run:": addAnswering,
  "One run's history:": addHistory,
  "All runs:": addAnalytics,
  "Knowledge and memory:": addKnowledge,
  "Serving:": addHosting,
  "Upkeep:": addUpkeep,
};

const STATUSES = `
Exit status:
  0    completed, or done as asked        3    waiting for a person
  1    failed, rejected or cancelled      130  interrupted, and resumable
  2    a wrong call or file`;

/** `exit` is given the status of the command that was run. */
export function program(exit: (status: number) => void): Command {
  const troupe = new Shape("troupe", exit)
    .description("Runs AI agents as event-sourced actors, so that a run survives any crash.")
    .version(packageJson.version)
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .helpCommand(false)
    .examples(
      "troupe tour",
      'troupe run "Find the three largest source files and describe them in NOTES.md"',
      "troupe run --help",
    )
    .addHelpText("after", STATUSES)
    .exitOverride();

  for (const [heading, add] of Object.entries(GROUPS)) add(troupe.commandsGroup(heading));
  return troupe.helpByName("show a command's options and examples");
}
