import type { Command } from "commander";
import { program } from "../../services/cli/program.ts";
import { contents, fenced, page } from "./markdown.ts";

const WIDTH = 120;
const OWN_HELP = /^ +(-h, --help|help \[command\]) .*\n/gm;

export function cliPage(): string {
  const troupe = program(() => {});

  return page(
    "Command line",
    "This is what `--help` prints. [Concepts](../concepts.md#following-a-run) explains statuses and JSON output.",
    contents(troupe.commands.map(nameOf), (name) => name.replace("troupe ", "")),
    fenced("text", helpOf(troupe)),
    ...troupe.commands.flatMap((command) => sectionsOf(command, "##")),
  );
}

function sectionsOf(command: Command, level: string): string[] {
  const below = command.commands.flatMap((each) => sectionsOf(each, `${level}#`));
  return [`${level} ${nameOf(command)}`, fenced("text", helpOf(command)), ...below];
}

function nameOf(command: Command): string {
  return command.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();
}

/** `helpInformation` would leave out the examples. */
function helpOf(command: Command): string {
  let text = "";
  const writeOut = (more: string): void => {
    text += more;
  };

  command.configureOutput({ writeOut, getOutHelpWidth: () => WIDTH, getOutHasColors: () => false }).outputHelp();
  return text.replace(OWN_HELP, "").replace(/^Options:\n\n/m, "");
}
