// Which commands there are, and whether one is well formed. No log is needed to tell.
import type { z } from "zod";
import type { Actor } from "../../actors/define.ts";
import { Command, type Sent } from "../../commands/command.ts";
import { baseCommands } from "../../commands/knowledge.ts";
import { Problem } from "../../commands/problem.ts";
import { runCommands, startCommands } from "../../commands/public.ts";
import { suggest } from "../../commands/suggestion.ts";
import { parsed } from "../../commands/validation.ts";
import { messageOf } from "../../events/failure.ts";
import { RUN_KINDS } from "../../events/run.ts";
import { type Scrub, scrubbedJson } from "../kernel/plain.ts";
import type { Project } from "../project/project.ts";

const MOST_CHARACTERS = 16 * 1024 * 1024;
/** Only Troupe's own actors send commands to these. */
export const INNER_KINDS = [
  ...RUN_KINDS,
  "provider",
  "budget",
  "breaker",
  "schedule",
  "knowledge",
  "document",
  "memory",
  "keyring",
];

export const BUILT_IN_COMMANDS: ReadonlyMap<string, z.ZodType> = new Map(
  Object.entries({ ...startCommands, ...runCommands, ...baseCommands }),
);

/** A command from this process must mean what it would over a wire, and be judged as it will be recorded. */
export function readCommand(given: unknown, scrub: Scrub): Sent {
  let text: string;
  try {
    text = scrubbedJson(given ?? null, scrub);
  } catch (error) {
    throw new Problem("invalid", `The command is not JSON: ${messageOf(error).split("\n")[0]}.`);
  }

  if (text.length > MOST_CHARACTERS) throw new Problem("invalid", "The command is larger than the limit of 16 MiB.");
  return parsed(Command, JSON.parse(text), "command");
}

export function usersActors({ actors }: Project): Actor[] {
  return actors.all.filter(({ kind }) => !INNER_KINDS.includes(kind));
}

/** The schema of each public command's data, by type. */
export function catalogueOf(project: Project): ReadonlyMap<string, z.ZodType> {
  const own = usersActors(project).flatMap(({ commands }) => Object.entries(commands));
  return new Map([...own, ...BUILT_IN_COMMANDS]);
}

export function unknownCommand(type: string, project: Project): Problem {
  return new Problem("invalid", `Unknown command "${type}".${suggest(type, catalogueOf(project).keys())}`);
}
