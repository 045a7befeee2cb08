// `npm run guards` takes each guard out in turn, and fails unless something notices. An argument picks rules by a pattern.
import { failureLine } from "../simulation/result.ts";
import { type Guard, sourceWithout } from "./guard.ts";
import { GUARDS } from "./guards.ts";
import { failingSeed, failingTest } from "./witnesses.ts";

const MOST_SEEDS = 1000;

const pattern = new RegExp(process.argv[2] ?? "", "i");
const chosen = GUARDS.filter(({ rule }) => pattern.test(rule));
const survivors: Guard[] = [];
let lastSeed = 0;

if (chosen.length === 0) throw new Error(`No rule matches ${pattern}.`);
for (const guard of chosen) sourceWithout(guard);

for (const guard of chosen) {
  const witness = await witnessTo(guard);

  if (!witness) survivors.push(guard);
  console.log(`${witness ? "noticed " : "SURVIVED"} ${guard.rule}\n         ${witness ?? guard.file}`);
}

await checkWitnesses();
console.log(`\n${chosen.length - survivors.length} of ${chosen.length} removals were noticed.`);
process.exitCode = survivors.length > 0 ? 1 : 0;

async function witnessTo(guard: Guard) {
  if (guard.test) {
    const title = failingTest([guard.test], guard);
    return title && `${guard.test}: ${title}`;
  }

  const result = await failingSeed([1, MOST_SEEDS], guard);
  lastSeed = Math.max(lastSeed, result?.seed ?? 0);
  return result && `seed ${result.seed}: ${result.failure?.split("\n")[0]?.slice(0, 140)}`;
}

/** What fails with every guard in place has noticed nothing. */
async function checkWitnesses() {
  const files = [...new Set(chosen.flatMap(({ test }) => test ?? []))];
  const test = files.length > 0 && failingTest(files);
  if (test) throw new Error(`This fails with every guard in place: ${test}`);

  const seed = lastSeed > 0 && (await failingSeed([1, lastSeed]));
  if (seed) throw new Error(`This fails with every guard in place. ${failureLine(seed)}`);
}
