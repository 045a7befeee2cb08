// DBOS in its best case: the caller, the workflows and their steps all share one process.
import { randomBytes } from "node:crypto";
import { createRequire } from "node:module";
import { join } from "node:path";
import { PINGS, WORKLOADS } from "../workloads.mjs";

const [dir, systemDatabaseUrl, job] = process.argv.slice(2);
const { DBOS } = createRequire(join(dir, "package.json"))("@dbos-inc/dbos-sdk");

const kilobyte = () => DBOS.runStep(async () => randomBytes(768).toString("base64"), { name: "kilobyte" });

const shapes = {
  async chain(steps) {
    let held = "";
    while (held.length < steps * 1024) held += await kilobyte();
    return held.length;
  },
  async fan(steps) {
    const results = await Promise.allSettled(Array.from({ length: steps }, kilobyte));
    return results.reduce((sum, { value }) => sum + value.length, 0);
  },
  async echo() {
    for (let n = 0; n < PINGS; n++) await DBOS.setEvent(`pinged-${n}`, await DBOS.recv("ping"));
  },
};
const workflows = Object.fromEntries(
  Object.entries(shapes).map(([name, body]) => [name, DBOS.registerWorkflow(body, { name })]),
);

const run = (name, steps) => workflows[name].call(undefined, steps);

async function milliseconds(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function latency() {
  const { workflowID } = await DBOS.startWorkflow(workflows.echo)();
  const ping = (n) => Promise.all([DBOS.getEvent(workflowID, `pinged-${n}`), DBOS.send(workflowID, { n }, "ping")]);
  const times = [];

  for (let n = 0; n < PINGS; n++) times.push(await milliseconds(() => ping(n)));
  return times.sort((a, b) => a - b)[PINGS >> 1];
}

async function rate({ shape, runs, steps }) {
  async function finish() {
    if ((await run(shape, steps)) !== steps * 1024) throw new Error("a run ended with the wrong output");
  }
  return (1000 * runs * steps) / (await milliseconds(() => Promise.all(Array.from({ length: runs }, finish))));
}

DBOS.setConfig({ name: "bench", systemDatabaseUrl, logLevel: "error", enableOTLP: false, runAdminServer: false });
await DBOS.launch();
await run("chain", 1);

console.log(await (job === "latency" ? latency() : rate(WORKLOADS[job])));
process.exit();
