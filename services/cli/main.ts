#!/usr/bin/env node
import { Console } from "node:console";
import { CommanderError } from "commander";
import { Problem } from "../../commands/problem.ts";
import { messageOf } from "../../events/failure.ts";
import { placeOf } from "../text/place.ts";
import { program } from "./program.ts";
import { tolerate } from "./strays.ts";
import { EXIT, printJson, say, shellWord } from "./terminal/output.ts";

function fail(error: unknown): number {
  const isUsage = error instanceof CommanderError;
  if (isUsage && error.exitCode === 0) return EXIT.done;

  const code = isUsage ? "invalid" : error instanceof Problem ? error.code : "internal";
  if (process.argv.includes("--json")) printJson({ error: messageOf(error), errorCode: code });

  // Commander has printed its own message.
  if (!isUsage) say(code === "internal" ? unforeseen(error) : messageOf(error));
  if (isUsage && error.code === "commander.unknownCommand") hintAtGoal(process.argv[2] ?? "");

  return code === "invalid" || code === "not_found" ? EXIT.wrongCall : EXIT.failed;
}

function hintAtGoal(word: string): void {
  if (word.includes(" ")) say(`To run it as a goal: troupe run ${shellWord(word)}`);
}

function unforeseen(error: unknown): string {
  const place = placeOf(error, process.cwd());
  const trace = process.env.TROUPE_LOG && error instanceof Error ? error.stack : "TROUPE_LOG=debug shows the stack.";

  return `Stopped by an uncaught error${place ? ` in ${place}` : ""}: ${messageOf(error)}\n${trace}\nRuns are kept. Go on with: troupe resume`;
}

/** A plugin may have left a socket or a timer open, so the process is ended, once its output has gone. */
function exit(status: number): void {
  process.stdout.write("", () => process.stderr.write("", () => process.exit(status)));
}

// Standard output is for results alone, whatever a plugin prints.
globalThis.console = new Console(process.stderr);

// A reader such as `head` may leave early. That ends the output, and not the run.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

process.on("uncaughtException", (error) => {
  if (!tolerate(error)) exit(fail(error));
});

program(exit)
  .parseAsync()
  .catch((error) => exit(fail(error)));
