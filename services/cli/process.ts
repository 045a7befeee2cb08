// What a command that runs the folder's code does to its own process.
import { userInfo } from "node:os";
import { loadSettings } from "../project/settings/settings.ts";
import { EXIT, say } from "./terminal/output.ts";

/** Plugins look for what `.env` holds where every program does. */
export function exposeDotenv(dir = "."): void {
  Object.assign(process.env, loadSettings(dir, process.env).env);
}

/** The program and arguments that run this same `troupe` again. */
export function ownCommand(words: string[]): [string, string[]] {
  return [process.execPath, [...process.execArgv, ...process.argv.slice(1, 2), ...words]];
}

/** The first signal asks for an orderly stop, and the second does not wait for it. */
export function interruption(lastWords = "\nStopped. Go on with: troupe resume"): AbortSignal {
  const controller = new AbortController();

  function stop(): void {
    if (controller.signal.aborted) {
      say(lastWords);
      process.exit(EXIT.interrupted);
    }
    controller.abort();
  }

  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, stop);
  return controller.signal;
}

/** Commands are recorded under this, and `roles` in the settings names people by it. */
export function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run as a user that has no name.
    return "cli";
  }
}
