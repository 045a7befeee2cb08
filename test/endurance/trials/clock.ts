// Each process's `Date` jumps by itself, so they disagree by hours too. The machine's clock is never touched.
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { agent, type Job } from "../jobs.ts";
import type { Load } from "../load.ts";
import type { Figures, Stage } from "../stage.ts";
import type { Trial } from "../trial.ts";

const HOUR = 3_600_000;
const MOST_HOURS = 3;

export const embeddedClock: Trial = (stage, load, count) => stage.embed(2).then(() => jump(stage, load, count));
export const clusterClock: Trial = (stage, load, count) => stage.cluster().then(() => jump(stage, load, count));

async function jump(stage: Stage, load: Load, count: number): Promise<Figures> {
  const { random, root, seats } = stage;
  const figures = { "jumps forwards": 0, "jumps backwards": 0, kills: 0 };

  const clocks = seats.map((seat, index) => {
    const file = join(root, `shift-${index}`);
    seat.env = { CLOCK_SHIFT: file, NODE_OPTIONS: `--import ${pathToFileURL(join(root, "shifted-clock.mjs"))}` };
    return set({ file, hours: 0 }, 0);
  });

  await stage.fill();
  load.start(12);

  for (const _ of stage.rounds(count, "jump")) {
    const clock = random.pick(clocks);
    const others = Array.from({ length: 2 * MOST_HOURS + 1 }, (_, n) => n - MOST_HOURS).filter(
      (n) => n !== clock.hours,
    );
    const hours = random.pick(others);

    figures[hours > clock.hours ? "jumps forwards" : "jumps backwards"]++;
    set(clock, hours);
    await sleep(random.below(500));

    // What one clock began is then taken over by another.
    if (random.chance(0.3)) {
      const seat = random.pick(seats);
      await seat.empty("SIGKILL").then(() => seat.fill());
      figures.kills++;
    }
    await load.probe(agent, `with the clocks off by ${clocks.map((each) => each.hours).join(", ")} hours`);
  }

  // A timer is due at a time of day, so the clocks must pass every time that any of them has shown.
  for (const clock of clocks) set(clock, MOST_HOURS);
  await load.probe(isAhead, "with every clock ahead");
  return figures;
}

/** A trial whose shifts did not reach the product would pass, and show nothing. */
const isAhead: Job = async (customer, stage) => {
  const { endedAt } = await customer.ask("summary", await agent(customer, stage));
  const hours = Math.round((Date.parse(endedAt ?? "") - Date.now()) / HOUR);

  if (hours !== MOST_HOURS) throw new Error(`The clocks are ${MOST_HOURS} hours ahead, but the log is ${hours}.`);
};

function set(clock: { file: string; hours: number }, hours: number) {
  writeFileSync(`${clock.file}.next`, String(hours * HOUR));
  renameSync(`${clock.file}.next`, clock.file);
  return Object.assign(clock, { hours });
}
