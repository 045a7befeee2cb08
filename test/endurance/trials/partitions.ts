// Each host reaches NATS and PostgreSQL through relays of its own, which fail. The client's way stays open.
import { setTimeout as sleep } from "node:timers/promises";
import { startRelay } from "../../support/servers/relay.ts";
import type { Figures, Seat, Stage } from "../stage.ts";
import type { Trial } from "../trial.ts";

type Relay = Awaited<ReturnType<typeof startRelay>>;

/** A connection that went into a black hole stays there, and the host has this long to find out by itself. */
const LEFT_SILENT = 35_000;

/** Each begins a fault, and gives what ends it. */
const FAULTS: Record<string, (relay: Relay) => () => unknown> = {
  cut(relay) {
    relay.refuse();
    return relay.reset;
  },
  "black hole"(relay) {
    relay.silence();
    return () => sleep(LEFT_SILENT, relay.mend()).then(relay.reset);
  },
  "nothing from the host": (relay) => relay.hold("up"),
  "nothing to the host": (relay) => relay.hold("down"),
};

export const partitions: Trial = async (stage, load, count) => {
  const { random, seats } = stage;
  const figures = new Map(Object.keys(FAULTS).map((name) => [name, 0]));
  const rounds = stage.rounds(count, "partition");

  async function trouble([nats, postgres]: [Relay, Relay]): Promise<void> {
    for (const _ of rounds) {
      await sleep(random.below(6000));

      const [name, begin] = random.pick(Object.entries(FAULTS));
      const ends = random.pick([[nats], [postgres], [nats, postgres]]).map(begin);
      figures.set(name, (figures.get(name) ?? 0) + 1);

      // On both sides of the five seconds after which the others take over.
      await sleep(200 + random.below(random.pick([3000, 12_000])));
      await Promise.all(ends.map((end) => end()));
    }
  }

  await stage.cluster();
  const relays = await Promise.all(seats.map((seat) => wire(seat, stage)));
  await stage.fill();

  void load.drip(250, 150);
  await Promise.all(relays.map(trouble));
  if (stage.deposed.size === 0) stage.faults.push("No partition led to a takeover. Try more of them.");

  const kinds: Figures = Object.fromEntries([...figures].map(([name, times]) => [`  ${name}`, times]));
  return { partitions: count, ...kinds, "live hosts whose calls were taken over": stage.deposed.size };
};

async function wire(seat: Seat, { env, onFinished }: Stage): Promise<[Relay, Relay]> {
  const nats = await startRelay(env.TROUPE_BUS ?? "", onFinished);
  const postgres = await startRelay(env.TROUPE_STORE ?? "", onFinished);

  seat.env = { TROUPE_BUS: nats.url, TROUPE_STORE: postgres.url };
  return [nats, postgres];
}
