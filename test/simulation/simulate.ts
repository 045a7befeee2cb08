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

  try {
    for (const endless of [attend, subscribe]) endless(client).catch((error) => world.breaches.push(error));
    await live(world, fleet, Promise.all(parts.map(({ play }) => client.pause(500).then(() => play(client)))));

    const check = async () => {
      await client.insist(readOn(client));
      for (const each of CHECKS) await each(world, fleet.open);
      for (const part of parts) await part.check?.(client);
    };
    await world.clock.until(check(), 1);
    if (world.breaches.length > 0) throw world.breaches[0];
  } finally {
    fleet.stop();
    await world.log.close();
    await settle(1);
    await takeBackViews();
  }
}

async function live(world: World, fleet: Fleet, work: Promise<unknown>) {
  const { clock, journal, breaches } = world;
  let isDone = false;

  work.then(
    () => (isDone = true),
    (error) => breaches.push(error),
  );

  async function passWhile(goesOn: () => boolean) {
    for (await settle(1); goesOn(); await settle(1)) {
      if (breaches.length > 0) throw breaches[0];
      if (journal.commits.length > MOST_COMMITS) throw new Error(`it made ${MOST_COMMITS} commits, and went on`);
      clock.step();
    }
  }

  await passWhile(() => !isDone && clock.elapsed < LONGEST_STORM);
  world.isStormy = false;

  await passWhile(() => {
    if (clock.elapsed > LONGEST_CALM) throw new Error(`it never came to rest: ${unfinished(world)}`);
    if (world.underWay > 0 || !fleet.isSteady) return true;

    const wake = nextWake(world);
    if (wake === undefined) return !isDone || fleet.open.some(({ isBusy }) => isBusy);

    const time = wake > fleet.latestTime + LONG_WAIT ? wake - LONG_WAIT : fleet.latestTime;
    fleet.setClocks(time);
    return true;
  });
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
