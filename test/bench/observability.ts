// Prints the figures of docs/guides/monitoring.md: the CPU time of a step, with metrics or traces and without.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:http";
import { promisify } from "node:util";
import { z } from "zod";
import { openMonitor } from "../../services/system/metrics.ts";
import { createServices } from "../../services/system/services.ts";
import { Troupe } from "../../services/system/troupe.ts";
import { defineTool } from "../../services/tools/define.ts";
import { newFolder, writeProject } from "./folder.mjs";
import { WORKLOADS, workflowOf } from "./workloads.mjs";

const MODES = ["neither", "metrics", "traces"];
const [REPEATS, RUNS] = [7, 10];

const tool = (name: string, run: () => unknown) =>
  defineTool({ name, description: name, repeat: "safe", input: z.looseObject({}), run });

/** Microseconds for a step. The first run loads the code, and the close sends the last spans. */
async function job(mode: string, collector: string) {
  const dir = newFolder();
  writeProject(dir, { "workflows/chain.yaml": workflowOf(WORKLOADS.chain) });

  const services = await createServices({
    dir,
    env: mode === "traces" ? { OTEL_EXPORTER_OTLP_ENDPOINT: collector } : {},
    plugins: [tool("kilobyte", () => "x".repeat(1024)), tool("measure", () => 0)],
  });
  if (mode === "metrics") await openMonitor(services);

  const troupe = new Troupe(services, "bench");
  async function finish() {
    const { status } = await (await troupe.start({ workflow: "chain" })).result();
    if (status !== "completed") throw new Error(`the chain has ${status}`);
  }

  await finish();
  const before = process.cpuUsage();
  for (let run = 0; run < RUNS; run++) await finish();
  await troupe.close();

  const { user, system } = process.cpuUsage(before);
  rmSync(dir, { recursive: true });
  return (user + system) / (RUNS * WORKLOADS.chain.steps);
}

async function compare() {
  const server = createServer((request, response) => request.resume().on("end", () => response.end()));
  await once(server.listen(0, "127.0.0.1"), "listening");

  const collector = `http://127.0.0.1:${server.address().port}`;
  const times = new Map(MODES.map((mode) => [mode, []]));

  for (let repeat = 0; repeat < REPEATS; repeat++) {
    for (const [mode, list] of times) {
      list.push(Number((await promisify(execFile)("jiti", [process.argv[1], mode, collector])).stdout));
    }
  }
  server.close();

  for (const [mode, list] of times) {
    const sorted = list.map(Math.round).sort((a, b) => a - b);
    console.log(`${mode.padEnd(8)} ${sorted[REPEATS >> 1]} µs of CPU a step (${sorted[0]} to ${sorted.at(-1)})`);
  }
}

const [mode, collector] = process.argv.slice(2);
if (mode) console.log(await job(mode, collector));
else await compare();
