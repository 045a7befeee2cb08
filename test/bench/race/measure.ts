import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { bytesIn, newFolder } from "../folder.mjs";
import { memoryOf } from "./memory.ts";
import type { System } from "./systems.ts";

const WORKER = fileURLToPath(new URL("worker.mjs", import.meta.url));
const QUIET = {
  DO_NOT_TRACK: "1",
  RESTATE_LOGGING: "ERROR",
  LANGSMITH_TRACING: "false",
  MASTRA_TELEMETRY_DISABLED: "1",
};

export interface Job {
  shape: string;
  runs: number;
  steps: number;
  modelUrl?: string;
}

export interface Measurement {
  /** Seconds from nothing to the end of a run of one step. */
  cold: number;
  seconds: number;
  mebibytes: number;
  /** After a clean stop. */
  bytes: number;
}

/** With a fresh folder, server and process. */
export async function measure(system: System, job: Job): Promise<Measurement> {
  const [dir, serverDir] = [newFolder(), newFolder()];
  const server = await system.server?.(serverDir);
  let stored: Promise<number> | undefined;

  try {
    const figures = await work(system, { ...job, dir, server, file: system.file });
    stored = server?.close();
    return { ...figures, cold: figures.cold + (server?.seconds ?? 0), bytes: bytesIn(dir) + ((await stored) ?? 0) };
  } finally {
    if (!stored) await server?.close();
    for (const folder of [dir, serverDir]) rmSync(folder, { recursive: true, force: true });
  }
}

async function work({ node: execPath }: System, job: object) {
  const begun = performance.now();
  const env = { ...process.env, ...QUIET };
  const worker = fork(WORKER, [JSON.stringify(job)], { execPath, env, execArgv: ["--no-warnings"], silent: true });

  worker.stdout?.resume();
  worker.stderr?.pipe(process.stderr);

  await report(worker);
  const cold = (performance.now() - begun) / 1000;

  worker.send("go");
  const { seconds } = await report(worker);
  const mebibytes = memoryOf(Number(worker.pid));

  worker.send("close");
  await once(worker, "exit");
  return { cold, seconds, mebibytes };
}

function report(worker: ChildProcess) {
  return new Promise<{ seconds: number }>((resolve, reject) => {
    worker.once("message", resolve).once("exit", (status) => reject(new Error(`a worker ended with status ${status}`)));
  });
}
