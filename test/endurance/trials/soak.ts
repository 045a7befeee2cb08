// One process does mixed work for minutes on end, and what it holds must not grow.
import { setTimeout as sleep } from "node:timers/promises";
import { forgotten, MIX, tally } from "../jobs.ts";
import type { Figures } from "../stage.ts";
import type { Answer } from "../subject.ts";
import { trendOf } from "../trend.ts";
import type { Trial } from "../trial.ts";

const MEBIBYTE = 2 ** 20;
const SAMPLE_EVERY = 2000;
/** Each erasure rewrites the files, so they are spaced out. */
const FORGET_EVERY = 20_000;

/** As many as a host keeps. At the pace of the mix, filling that cache would look like a leak for minutes. */
const IDLE_ACTORS = 1000;

/** `slack` is how far the last third's median may lie above the middle third's. */
const GAUGES: { key: keyof Answer<"measure">; name: string; unit: number; slack: number }[] = [
  { key: "heap", name: "heap after GC, MiB", unit: MEBIBYTE, slack: 2 },
  { key: "resident", name: "resident memory, MiB", unit: MEBIBYTE, slack: 20 },
  { key: "descriptors", name: "file descriptors", unit: 1, slack: 2 },
  { key: "handles", name: "handles and timers", unit: 1, slack: 10 },
];

export const soak: Trial = async (stage, load, minutes) => {
  const samples: Answer<"measure">[] = [];

  await stage.embed(1);
  await stage.fill();
  for (let made = 0; made < IDLE_ACTORS; made += 100) {
    await Promise.all(Array.from({ length: 100 }, () => load.probe(tally, "while warming up")));
  }

  const end = performance.now() + minutes * 60_000;
  load.start(16, MIX);
  load.start(1, [(customer) => forgotten(customer, stage).then(() => sleep(FORGET_EVERY))]);

  while (performance.now() < end) {
    await sleep(SAMPLE_EVERY);
    if (stage.crashes > 0) throw new Error(`The process ended:\n${stage.seats[0]?.subject?.lastWords}`);
    samples.push(await load.customer.ask("measure", null));
    stage.progress = `${Math.ceil((end - performance.now()) / 60_000)} of ${minutes} minutes left`;
  }

  const figures: Figures = { minutes, "medians of the middle and the last third": "" };

  for (const { key, name, unit, slack } of GAUGES) {
    const { middle, last } = trendOf(samples.map((sample) => sample[key] / unit));
    figures[`  ${name}`] = [middle, last].map((value) => Number(value.toFixed(1))).join(" → ");
    if (last - middle > slack) stage.faults.push(`The ${name} rose by more than ${slack}.`);
  }
  return figures;
};
