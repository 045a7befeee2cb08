// One system's application process. It finishes a run of one step, and then the timed runs.
import { once } from "node:events";
import { indexes } from "../workloads.mjs";

const job = JSON.parse(process.argv[2]);
const system = await (await import(job.file)).open(job);

async function finish(id, steps) {
  const held = await system.run(id, steps);
  if (held !== steps * 1024) throw new Error(`${id} should hold ${steps * 1024} characters, and ended with: ${held}`);
}

/** It waits for an answer, so that nothing goes on while it is being looked at. */
async function report(figures) {
  process.send(figures);
  await once(process, "message");
}

process.on("disconnect", () => process.exit(1));

await finish("first", 1);
await report({});

const start = performance.now();
await Promise.all(indexes(job.runs).map((index) => finish(`run-${index}`, job.steps)));
await report({ seconds: (performance.now() - start) / 1000 });

await system.close();
process.exit(0);
