// Prints the figures of docs/performance.md, which also gives the method.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { WORKLOADS, workflowOf } from "./workloads.mjs";

const REPEATS = 5;
const JOB = fileURLToPath(new URL("job.mjs", import.meta.url));

function once(name) {
  const dir = mkdtempSync(join(process.env.BENCH_DIR ?? tmpdir(), "troupe-bench-"));

  try {
    mkdirSync(join(dir, "workflows"));
    writeFileSync(join(dir, "troupe.yaml"), "");
    writeFileSync(join(dir, "workflows/first.yaml"), JSON.stringify(workflowOf(WORKLOADS.cold)));
    writeFileSync(join(dir, "workflows/timed.yaml"), JSON.stringify(workflowOf(WORKLOADS[name])));

    const timing = JSON.parse(execFileSync(process.execPath, [JOB, dir, name], { encoding: "utf8" }));
    const files = readdirSync(dir, { recursive: true }).map((file) => statSync(join(dir, file)));
    return { ...timing, bytes: files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0) };
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

function measure(name) {
  const results = Array.from({ length: REPEATS }, () => once(name));
  const median = (field) => results.map((result) => result[field]).sort((a, b) => a - b)[REPEATS >> 1];
  const { runs, steps } = WORKLOADS[name];

  return {
    seconds: median("seconds"),
    rate: (runs * steps) / median("seconds"),
    bytes: median("bytes"),
    mebibytes: median("mebibytes"),
  };
}

const whole = (number) => Math.round(number).toLocaleString("en");

console.log(`Medians of ${REPEATS} fresh processes, with every commit fsynced and the views on.\n`);
console.log(`chain   1 run of 200 steps      ${whole(measure("chain").rate)} steps/s`);

const many = measure("many");
console.log(`many    200 runs of 10 steps    ${whole(many.rate)} steps/s, in ${whole(many.mebibytes)} MiB`);
console.log(`fan     500 parallel steps      ${measure("fan").seconds.toFixed(3)} s`);

const empty = measure("cold").bytes;
const [small, large] = ["growth100", "growth1000"].map((name) => measure(name).bytes - empty);
console.log(
  `growth  100 and 1,000 steps     ${whole(small)} and ${whole(large)} bytes, ${(large / small).toFixed(1)} times as many`,
);
