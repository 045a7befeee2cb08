#!/usr/bin/env node
import { Console } from "node:console";
import { CommanderError } from "commander";
import { Problem } from "../../commands/problem.ts";
import { messageOf } from "../../events/failure.ts";
import { program } from "./program.ts";
import { EXIT, printJson, say } from "./terminal/output.ts";

function fail(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.wrongCall;

  const code = error instanceof Problem ? error.code : "internal";
  if (process.argv.includes("--json")) printJson({ error: messageOf(error), errorCode: code });

  say(messageOf(error));
  if (code === "internal") {
    say(
      process.env.TROUPE_LOG && error instanceof Error
        ? String(error.stack)
        : "Set TROUPE_LOG=debug to see where this came from.",
    );
  }

  return code === "invalid" || code === "not_found" ? EXIT.wrongCall : EXIT.failed;
}

/** A plugin may have left a socket or a timer open, so the process is ended, once its output has gone. */
function exit(status: number): void {
  process.stdout.write("", () => process.stderr.write("", () => process.exit(status)));
}

// Standard output is for results alone, whatever a plugin prints.
globalThis.console = new Console(process.stderr);

// A reader such as `head` may leave early. That ends the output, and not the run.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

process.on("uncaughtException", (error) => exit(fail(error)));

program(exit)
  .parseAsync()
  .catch((error) => exit(fail(error)));
