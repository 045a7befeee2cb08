import { settle } from "../support/virtual-clock.ts";
import { CHECKS } from "./checks/all.ts";
import { Client } from "./client.ts";
import { Fleet } from "./fleet.ts";
import { drawParts } from "./parts/all.ts";
import { budget } from "./parts/budget.ts";
import { schedule } from "./parts/schedule.ts";
import { attend } from "./person.ts";
import { baseFor } from "./project.ts";
import { readOn, subscribe } from "./subscriber.ts";
import { takeBackViews } from "./views.ts";
import type { World } from "./world.ts";

const LONGEST_STORM = 20_000;
const LONGEST_CALM = 600_000;
const MOST_COMMITS = 3000;
/** In the calm, a wait that is longer than this is leapt over. */
const LONG_WAIT = 3000;

/** A storm of faults on several hosts, a calm in which all must finish, and the checks. It rejects if one fails. */
export async function simulate(world: World, folder: string) {
  const parts = drawParts(world.random);
  for (const { name } of parts) world.count(`part ${name}`);
  world.weather.isPriced ||= parts.includes(budget);

  const base = await baseFor({ isPriced: world.weather.isPriced, hasSchedule: parts.includes(schedule) }, folder);
  const fleet = new Fleet(world, base);
  const client = new Client(world, fleet);

  async function check() {
    await client.insist(readOn(client));
    for (const each of CHECKS) await each(world, fleet.open);
    for (const part of parts) await part.check?.(client);
  }

  try {
    for (const endless of [attend, subscribe]) endless(client).catch((error) => world.breaches.push(error));

    const work = watch(Promise.all(parts.map(({ play }) => client.pause(500).then(() => play(client)))));
    await passWhile(world, () => isPending(work) && world.clock.elapsed < LONGEST_STORM);
    world.isStormy = false;

    // A host's own upkeep may commit at any time, and checks that it overtook are made again.
    for (let seen = -1; seen < world.journal.commits.length; ) {
      await passWhile(world, () => [isPending(work), isRestless(world, fleet)].includes(true));
      seen = world.journal.commits.length;

      const checks = watch(check());
      await passWhile(world, () => !checks.isSettled);
      if (checks.error && seen === world.journal.commits.length) throw checks.error;
    }
  } finally {
    fleet.stop();
    await world.log.close();
    await settle(1);
    await takeBackViews();
  }
}

interface Watched {
  isSettled: boolean;
  error?: unknown;
}

function watch(promise: Promise<unknown>) {
  const watched: Watched = { isSettled: false };

  promise.catch((error) => (watched.error = error)).finally(() => (watched.isSettled = true));
  return watched;
}

function isPending({ isSettled, error }: Watched) {
  if (error) throw error;
  return !isSettled;
}

/** Moves the clock on, a task at a time. */
async function passWhile(world: World, goesOn: () => boolean) {
  const { clock, journal, breaches } = world;

  for (;;) {
    await settle(1);
    if (breaches.length > 0) throw breaches[0];
    if (!goesOn()) return;

    if (journal.commits.length > MOST_COMMITS || clock.elapsed > LONGEST_CALM) {
      throw new Error(`it never came to rest: ${unfinished(world)}`);
    }
    clock.step();
  }
}

/** While only the log has work, it also brings the clocks together, and puts them forward over a long wait. */
function isRestless(world: World, fleet: Fleet) {
  if (world.underWay > 0 || !fleet.isSteady) return true;

  const wake = nextWake(world);
  if (wake === undefined) return fleet.open.some(({ isBusy }) => isBusy);

  fleet.setClocks(Math.max(fleet.latestTime, wake - LONG_WAIT));
  return true;
}

function nextWake({ journal }: World) {
  const times = [...journal.latest.values()].flatMap(({ wake }) => wake ?? []);
  return times.length > 0 ? Math.min(...times) : undefined;
}

function unfinished({ journal }: World) {
  const states = [...journal.latest.values()].map(
    ({ stream, state, wake }) => `${stream} is ${JSON.stringify(state)}${wake === undefined ? "" : ", with work"}`,
  );
  return states.join("; ");
}
