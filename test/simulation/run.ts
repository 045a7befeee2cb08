// `npm run simulate -- 1-100000`. With one seed, it prints that seed's commits too.
import { failureLine, rangeOf } from "./result.ts";
import { resultsOf } from "./simulator.ts";
import { Summary } from "./summary.ts";

const PROGRESS_EVERY = 1000;

const range = rangeOf(process.argv[2] ?? "1-1000");
const isTracing = range[0] === range[1];
const summary = new Summary();

for await (const result of resultsOf(range, { isTracing })) {
  summary.add(result);

  if (result.failure) console.log(failureLine(result));
  if (summary.seeds % PROGRESS_EVERY === 0) console.log(`At seed ${result.seed}: ${summary.progress}`);
}

if (!isTracing) console.log(`\n${summary.table}\n`);
console.log(`Seeds ${range.join("-")}: ${summary.progress}`);

for (const { seed } of summary.failures) console.log(`npm run simulate -- ${seed}`);
process.exitCode = summary.failures.length > 0 ? 1 : 0;
