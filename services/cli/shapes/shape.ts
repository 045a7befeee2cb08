import { Command } from "commander";
import { Problem } from "../../../commands/problem.ts";
import { suggest } from "../../../commands/suggestion.ts";

type Exit = (status: number) => void;

/** It is given the command's arguments and then its options, and gives the exit status. */
type Handler = (...given: never[]) => number | Promise<number>;

export const RUN = "a run's id";

/** A command's arguments, options and help, apart from its code. */
export class Shape extends Command {
  readonly #exit: Exit;

  constructor(name: string | undefined, exit: Exit) {
    super(name);
    this.#exit = exit;
  }

  override createCommand(name?: string): Shape {
    return new Shape(name, this.#exit);
  }

  /** Adds a command that only holds others. */
  group(name: string, description: string): Shape {
    return this.command(name).description(description);
  }

  /** Adds a command that has a result. */
  verb(name: string, description: string, { isDefault = false, json = "print the result as JSON" } = {}): Shape {
    return this.command(name, { isDefault }).description(description).option("--json", json);
  }

  /** Adds the command that a group runs when none is named. A misspelt command comes to it too. */
  fallback(name: string, description: string): Shape {
    return this.verb(name, description, { isDefault: true })
      .allowExcessArguments()
      .hook("preAction", ({ args, registeredArguments }) => {
        if (args.length > registeredArguments.length) throw this.#unknown(args[0] ?? "");
      });
  }

  /** Adds a command that lets a run go on, and follows it. */
  follower(name: string, description: string): Shape {
    return this.verb(name, description).option("--detach", "leave the run to a background process, or to the cluster");
  }

  examples(...lines: string[]): this {
    return this.addHelpText("after", ["", "Examples:", ...lines.map((line) => `  ${line}`)].join("\n"));
  }

  /** Names the function that carries the command out, and its module. */
  does<Name extends string>(load: () => Promise<Record<NoInfer<Name>, Handler>>, name: Name): this {
    return this.action(async () => {
      const handler = (await load())[name];
      this.#exit(await handler(...([...this.processedArgs, this.opts()] as never[])));
    });
  }

  /** Commander answers `help` of an unknown name with the whole help, and no word of why. */
  helpByName(description: string): this {
    this.command("help")
      .description(description)
      .argument("[command...]")
      .examples("troupe help kb add")
      .action((path: string[]) => path.reduce((shape: Shape, word) => shape.#named(word), this).help());
    return this;
  }

  #named(word: string): Shape {
    const found = this.commands.find((command) => command.name() === word);
    if (found) return found as Shape;

    throw this.#unknown(word);
  }

  #unknown(word: string): Problem {
    const names = this.commands.map((command) => command.name());
    return new Problem(
      "invalid",
      `"${this.parent ? "troupe " : ""}${this.name()}" has no command "${word}".${suggest(word, names)}`,
    );
  }
}
