// SQLite cannot be interrupted here, even in a thread, so a user's query runs in a process that can be killed.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Problem } from "../../commands/problem.ts";
import type { Question, Reply } from "./query-process.ts";

/** Node 20 cannot load TypeScript, so a process that is started from the source goes through jiti. */
const FROM_SOURCE = "const [, jiti, main] = process.argv; require(jiti).createJiti(main).import(main);";

export type Ending = Reply | { stopped: "milliseconds" | "memory" | "signal" };

interface Options {
  /** It has no effect once a write has been told to commit. */
  signal?: AbortSignal;
  onCommit?(): void;
}

/** When it settles, the process holds no lock. */
export function ask(question: Question, { signal, onCommit }: Options = {}): Promise<Ending> {
  if (signal?.aborted) return Promise.resolve({ stopped: "signal" });

  // It gets neither this process's keys nor its preloads.
  const child = spawn(process.execPath, launch(), {
    env: {},
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    serialization: "advanced",
  });

  const kill = (): void => void child.kill("SIGKILL");
  signal?.addEventListener("abort", kill);

  function commit(): void {
    if (signal?.aborted) return;

    signal?.removeEventListener("abort", kill);
    onCommit?.();
    child.send("commit");
  }

  return new Promise<Ending>((resolve, reject) => {
    const fail = (cause: unknown): void =>
      reject(new Problem("unavailable", `The process that runs the query failed (${cause}). Check the free memory.`));

    child.on("error", fail).on("message", (reply: Reply | "ready" | "written") => {
      if (reply === "ready") child.send(question);
      else if (reply === "written") commit();
      else resolve(reply);
    });
    child.on("close", (status, killer) => {
      if (killer === "SIGALRM") resolve({ stopped: "milliseconds" });
      else if (killer === "SIGUSR2") resolve({ stopped: "memory" });
      else if (signal?.aborted) resolve({ stopped: "signal" });
      else fail(killer ?? `status ${status}`);
    });
  }).finally(() => {
    signal?.removeEventListener("abort", kill);
    kill();
  });
}

function launch(): string[] {
  const beside = (name: string): string => fileURLToPath(new URL(name, import.meta.url));
  if (!import.meta.url.endsWith(".ts")) return [beside("query-process.js")];

  return ["-e", FROM_SOURCE, createRequire(import.meta.url).resolve("jiti"), beside("query-process.ts")];
}
