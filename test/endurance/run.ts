// npm run endure -- TRIAL [COUNT] [SEED]
import { runTrial, type Trial } from "./trial.ts";
import { clusterClock, embeddedClock } from "./trials/clock.ts";
import { corruption } from "./trials/corruption.ts";
import { enterOwnMounts, fullDisk } from "./trials/disk.ts";
import { clusterKills, embeddedKills } from "./trials/kills.ts";
import { partitions } from "./trials/partitions.ts";
import { soak } from "./trials/soak.ts";

/** Each with its full-size count. */
const TRIALS: Record<string, [Trial, number]> = {
  kills: [embeddedKills, 1000],
  cluster: [clusterKills, 1000],
  partitions: [partitions, 100],
  clock: [embeddedClock, 100],
  "cluster-clock": [clusterClock, 50],
  disk: [fullDisk, 50],
  corruption: [corruption, 100],
  soak: [soak, 20],
};

const [name = "", ...numbers] = process.argv.slice(2);
const [trial, fullSize] = TRIALS[name] ?? [];
const [count = fullSize, seed = 1] = numbers.map(Number);

const isCount = trial === soak || Number.isInteger(count);

if (!trial || !count || count < 0 || !isCount || !Number.isInteger(seed)) {
  console.error(`Usage: npm run endure -- ${Object.keys(TRIALS).join("|")} [COUNT] [SEED]`);
  process.exit(2);
}

if (trial === fullDisk) enterOwnMounts();
process.exit((await runTrial(trial, count, seed)) ? 0 : 1);
