// One measurement of the built library, in a process of its own.
import { monitorEventLoopDelay } from "node:perf_hooks";
import { createTroupe } from "../../../dist/index.js";

const REPEATS = 31;
const [job, given] = process.argv.slice(2);
const troupe = await createTroupe({ drives: "none" });

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function median(work) {
  const times = [];
  for (let count = 0; count < REPEATS; count++) times.push(await timed(work));
  return times.sort((a, b) => a - b)[REPEATS >> 1];
}

const jobs = {
  rebuild: () => timed(() => troupe.rebuild("core")),
  stats: () => timed(() => troupe.stats()),
  runs: () => median(() => troupe.runs({ limit: 20, ...JSON.parse(given) })),
  show: () => median(async () => (await troupe.find(given)).summary()),
};

const delays = monitorEventLoopDelay();
delays.enable();
const milliseconds = await jobs[job]();
await new Promise((resolve) => setTimeout(resolve, 20));

await troupe.close();
console.log(
  JSON.stringify({ milliseconds, pause: delays.max / 1e6, mebibytes: process.resourceUsage().maxRSS / 1024 }),
);
