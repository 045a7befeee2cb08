import type { Command } from "commander";
import { expect, it } from "vitest";
import { program } from "../../services/cli/program.ts";

const all = (command: Command): Command[] => [command, ...command.commands.flatMap(all)];
const pathOf = (command: Command): string => (command.parent ? `${pathOf(command.parent)} ` : "") + command.name();

function examplesOf(command: Command) {
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return /^Examples:\n((?: {2}.*\n)+)/m.exec(help)?.[1].trim().split(/\n +/) ?? [];
}

/** What a shell would pass: no variables, no redirection and no quotes. */
function wordsOf(line: string) {
  const words = line.replace(/^(\w+=\S+ )?troupe| > .*/g, "").match(/"[^"]*"|'[^']*'|\S+/g) ?? [];
  return words.map((word) => word.replace(/^["']|["']$/g, ""));
}

it.each(all(program(() => {})).map((command) => [pathOf(command), command]))(
  "%s has examples in its help, which it accepts",
  async (path, command) => {
    const examples = examplesOf(command).filter((line) => !line.endsWith("--help"));
    const taken: string[] = [];

    for (const example of examples) {
      const troupe = program(() => {});
      for (const leaf of all(troupe)) if (leaf.commands.length === 0) leaf.action(() => void taken.push(pathOf(leaf)));
      await troupe.parseAsync(wordsOf(example), { from: "user" });
    }

    expect(examples).not.toEqual([]);
    expect(taken.map((name) => name.slice(0, path.length))).toEqual(examples.map(() => path));
  },
);
