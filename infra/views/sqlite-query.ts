// SQLite cannot be interrupted here, even in a thread, so a user's query runs in a process that can be killed.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Problem } from "../../commands/problem.ts";
import type { Answer } from "./port.ts";
import { overLimit, wrongQuery } from "./refusals.ts";
import type { Question, Reply } from "./sqlite-query-process.ts";

/** Node 20 cannot load TypeScript, so a process that is started from the source goes through jiti. */
const FROM_SOURCE = "const [, jiti, main] = process.argv; require(jiti).createJiti(main).import(main);";

export async function querySqlite(question: Question): Promise<Answer> {
  const reply = await ask(question);

  if ("rows" in reply) return reply;
  throw "exceeded" in reply ? overLimit(reply.exceeded, question.limits) : wrongQuery(reply.error);
}

function ask(question: Question): Promise<Reply> {
  // It gets neither this process's keys nor its preloads.
  const child = spawn(process.execPath, launch(), {
    env: {},
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    serialization: "advanced",
  });

  return new Promise<Reply>((resolve, reject) => {
    const fail = (cause: unknown): void =>
      reject(new Problem("unavailable", `The process that runs the query failed (${cause}). Check the free memory.`));

    child.on("error", fail).on("message", (reply: Reply | "ready") => {
      if (reply === "ready") child.send(question);
      else resolve(reply);
    });
    child.on("close", (status, signal) => {
      if (signal === "SIGALRM") resolve({ exceeded: "milliseconds" });
      else fail(signal ?? `status ${status}`);
    });
  }).finally(() => child.kill("SIGKILL"));
}

function launch(): string[] {
  const beside = (name: string): string => fileURLToPath(new URL(name, import.meta.url));
  if (!import.meta.url.endsWith(".ts")) return [beside("query-process.js")];

  return ["-e", FROM_SOURCE, createRequire(import.meta.url).resolve("jiti"), beside("sqlite-query-process.ts")];
}
