import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Worker, type WorkerOptions } from "node:worker_threads";

/** Node 20 cannot load TypeScript, so a thread that is started from the source goes through jiti. */
const FROM_SOURCE = `
  const { jiti, main } = require("node:worker_threads").workerData;
  require(jiti).createJiti(main).import(main);
`;

export function startThread(heapMegabytes: number): Worker {
  // The flags of this process, such as --input-type or a preload, are not meant for a thread.
  const options: WorkerOptions = { execArgv: [], resourceLimits: { maxOldGenerationSizeMb: heapMegabytes } };
  if (!import.meta.url.endsWith(".ts")) return new Worker(new URL("reading-thread.js", import.meta.url), options);

  const jiti = createRequire(import.meta.url).resolve("jiti");
  const main = fileURLToPath(new URL("main.ts", import.meta.url));
  return new Worker(FROM_SOURCE, { ...options, eval: true, workerData: { jiti, main } });
}
