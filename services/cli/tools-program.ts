// The shape of the commands that concern a project's tools.
import type { Command } from "commander";
import { Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import { dollars } from "./arguments.ts";

const tooling = (): Promise<typeof import("./commands/tools.ts")> => import("./commands/tools.ts");

export function addToolCommands(troupe: Command, exit: (status: number) => void): void {
  const tools = troupe.command("tools").description("list, try and generate tools");

  const command = (name: string, description: string, isDefault = false): Command =>
    tools.command(name, { isDefault }).description(description).option("--json", "print the result as JSON");

  command("list", "list each tool with its origin, or show one with its input", true)
    .argument("[tool]", "the tool to show")
    .allowExcessArguments()
    .action(async (tool, options, { args }: Command) => {
      // It is the default, so a misspelt command comes here too.
      if (args.length > 1) throw unknownCommand(tool, tools);
      exit(await (await tooling()).list(tool, options));
    });

  command("call", "call one tool, as a run of one step")
    .argument("<tool>", "its name")
    .argument("[input]", "its arguments, as JSON", "{}")
    .option("--id <id>", "name the run; an id that exists is attached to")
    .action(async (tool, input, options) => exit(await (await tooling()).call(tool, input, options)));

  command("generate", "have an agent write and test a plugin, which is installed once you approve it")
    .argument("<request...>", 'what the tool should do, such as "post a message to Slack"')
    .option("--id <id>", "name the run; an id that exists is attached to")
    .option("--model <model>", "PROVIDER/MODEL, in place of the settings'")
    .option("--max-cost <usd>", "the cap for the run; the default is 5", dollars)
    .action(async (words, options) => exit(await (await tooling()).generate(words, options)));

  command("test", "run plugins/NAME.test.ts, with all your rights")
    .argument("<name>", "the plugin's")
    .action(async (name, options) => exit(await (await import("./commands/plugin-test.ts")).testPlugin(name, options)));

  troupe
    .command("agents")
    .description("list this folder's agents and workflows")
    .option("--json", "print the result as JSON")
    .action(async (options) => exit(await (await tooling()).agents(options)));
}

function unknownCommand(word: string, { commands }: Command): Problem {
  const names = commands.map((command) => command.name());
  return new Problem(
    "invalid",
    `"troupe tools" shows one tool at a time, and has no command "${word}".${suggest(word, names)}`,
  );
}
