import { rmSync } from "node:fs";
import { messageOf } from "../../events/failure.ts";
import { audit } from "./audit.ts";
import { Load } from "./load.ts";
import { type Figures, Stage } from "./stage.ts";

/** It sets the stage, starts the load, does its harm `count` times, and leaves all as it should be. */
export type Trial = (stage: Stage, load: Load, count: number) => Promise<Figures>;

const MOST_SHOWN = 10;
const PROGRESS_EVERY = 15_000;

/** Prints the figures, and gives whether all was well. The folder of one that fails is kept. */
export async function runTrial(trial: Trial, count: number, seed: number): Promise<boolean> {
  const stage = new Stage(seed);
  const load = new Load(stage);
  const began = performance.now();
  const seconds = (): number => Math.round((performance.now() - began) / 1000);

  const tell = (): void => console.error(`${seconds()} s: ${stage.progress}; ${load.finished} jobs finished`);
  setInterval(tell, PROGRESS_EVERY).unref();

  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => void stage.close().then(() => process.exit(130)));
  }

  try {
    await play(trial, stage, load, count);
    print({ seconds: seconds(), seed });
  } catch (error) {
    stage.faults.unshift(messageOf(error));
  }

  const faults = [...stage.faults];
  await stage.close();

  for (const fault of faults.slice(0, MOST_SHOWN)) console.log(`FAILED: ${fault}`);
  if (faults.length > 0) console.log(`The ledger, the project and what its processes wrote are in ${stage.root}.`);
  else rmSync(stage.root, { recursive: true });
  return faults.length === 0;
}

async function play(trial: Trial, stage: Stage, load: Load, count: number): Promise<void> {
  print(await trial(stage, load, count));

  stage.progress = "waiting for the work to end";
  await stage.fill();
  await load.calm();
  await stage.empty("SIGTERM");

  stage.progress = "auditing";
  const { figures, evidence, failures } = await audit(stage.dir, stage.env, stage.ledger.entries);
  const counts = Object.entries(failures).map(([name, cases]) => [name, cases.length]);

  for (const [name, cases] of Object.entries(failures)) {
    if (cases.length > 0) stage.faults.unshift(`${name}: ${cases.slice(0, MOST_SHOWN).join(", ")}`);
  }
  if (stage.crashes > 0) stage.faults.unshift(`${stage.crashes} processes ended by themselves.`);

  print({ "jobs finished": load.finished, ...figures, ...Object.fromEntries(counts) });
  for (const line of evidence) console.log(`Made again: ${line}`);
}

function print(figures: Figures): void {
  for (const [name, value] of Object.entries(figures)) console.log(`${name.padEnd(56)} ${value}`);
}
