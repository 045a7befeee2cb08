import { vi } from "vitest";
import type { Logged } from "../../events/commit.ts";
import { Draft } from "../../services/kernel/draft.ts";
import { hasEnded } from "../../services/runs/summary.ts";
import { Clients } from "./clients.ts";
import { Host } from "./host.ts";
import { CHAT, chooseRuns, commandsFor, TRIP } from "./workload.ts";
import { World } from "./world.ts";

const HOSTS = 3;
const STORM = 20_000;
const LONGEST_CALM = 600_000;

export interface Outcome {
  world: World;
  commits: Logged[];
  /** A host that is still alive. */
  survivor: Host;
  /** Waits for something that needs the clock. */
  until<Result>(promise: Promise<Result>): Promise<Result>;
}

export function stateText({ value, context }: { value: unknown; context: unknown }) {
  return JSON.stringify([value, context], (_key, item) => (item instanceof Map ? [...item] : item));
}

/** A storm of faults on several hosts, then a calm in which all must finish. The seed decides everything. */
export async function simulate(seed: number, dir: string, check: (outcome: Outcome) => Promise<void>) {
  const world = new World(seed);
  const { clock, random, runs } = world;
  const all: Host[] = [];
  const alive = () => all.filter((host) => host.troupe && !host.isDead && !host.isDraining);
  const clients = new Clients(world, () => random.pick(alive()).troupe);

  const seal = Draft.prototype.seal;
  const spy = vi.spyOn(Draft.prototype, "seal").mockImplementation(function (this: Draft, id, owner) {
    world.liveStates.set(id, stateText(this.image.state));
    return seal.call(this, id, owner);
  });

  async function addHost() {
    all.push(await new Host(world).start(dir));
  }

  async function strike() {
    const host = random.pick(alive());
    const fault = random.pick(["crash", "crash", "freeze", "freeze", "drain"] as const);

    if (fault === "freeze") return host.freeze(random.below(5000));
    await addHost();
    host[fault]();
  }

  try {
    for (let count = 0; count < HOSTS; count++) await addHost();

    runs.push(...chooseRuns(random));
    for (const command of commandsFor(runs)) clock.after(random.below(3000), () => void clients.send(command));
    if (runs.includes(CHAT)) void clients.chat();
    void clients.person();

    const doomed = random.chance(0.6) && random.pick(runs);
    if (doomed) {
      world.cancelled.add(doomed);
      clock.after(random.below(STORM / 3), () => void clients.send({ type: "run.cancel", id: "cancel", to: doomed }));
    }

    while (clock.elapsed < STORM) {
      await clock.advance(random.below(2500), 1);
      void clients.listen();
      await strike();
    }

    world.isStormy = false;
    while (!isQuiet(await commitsIn(world), runs) && clock.elapsed < LONGEST_CALM) await clock.advance(2000, 1);
    await clock.advance(6000, 1);

    const until = <Result>(promise: Promise<Result>) => clock.until(promise, 1);
    await until(clients.listen());
    await check({ world, commits: await commitsIn(world), survivor: alive()[0], until });
  } finally {
    spy.mockRestore();
    for (const host of all) host.crash();
    await Promise.all([world.log.close(), ...all.map(({ views }) => views.close())]);
  }
}

async function commitsIn({ log }: World) {
  const commits: Logged[] = [];

  for (;;) {
    const page = await log.readAll(commits.at(-1)?.position ?? "");
    if (page.length === 0) return commits;
    commits.push(...page);
  }
}

function isQuiet(commits: Logged[], runs: string[]) {
  const awaited = runs.includes(TRIP) ? [...runs, `${TRIP}-undo`] : runs;
  const last = new Map(commits.map((commit) => [commit.stream, commit]));
  return (
    [...last.values()].every(({ wake }) => wake === undefined) &&
    awaited.every((run) => hasEnded({ status: last.get(run)?.state }))
  );
}
