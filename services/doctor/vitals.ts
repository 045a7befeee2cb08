// How a live system is doing. Unlike the doctor's checks, nothing here calls a model.
import { z } from "zod";
import type { ProviderState } from "../../actors/provider/machine.ts";
import { addresseeOf } from "../../events/address.ts";
import type { Cluster } from "../../infra/cluster/port.ts";
import type { Presence } from "../../infra/presence/port.ts";
import type { Ports } from "../kernel/host.ts";
import { replay } from "../kernel/replay.ts";
import { ACTORS } from "../projections/actors.ts";
import type { Projector } from "../projections/projector.ts";
import { HostLine, hostsIn } from "../runs/hosts.ts";
import { timeOf } from "../runs/waits.ts";

const MOST_LISTED = 100;
const MOST_COUNTED = 10_000;

const Circuit = z.object({
  name: z.string(),
  state: z.string().describe("ready, cooling, probing or disabled."),
  until: z.string().optional().describe("The end of its cooldown."),
  error: z.string().optional(),
});
type Circuit = z.infer<typeof Circuit>;

export const Vitals = z.object({
  troubles: z.array(z.string()).describe("Why the log or the bus cannot be reached."),
  isCluster: z.boolean(),
  models: z.array(Circuit).describe("Those that have been called."),
  breakers: z.array(Circuit).describe("The tools and agents that keep timing out."),
  hosts: z.array(HostLine).describe("Only in a cluster."),
  queues: z.array(z.object({ name: z.string(), waiting: z.int() })).describe("A cluster's commands, by kind."),
  actors: z
    .object({ working: z.int(), waiting: z.int() })
    .describe(`Those with work to do now, with a live host and without. At most ${MOST_COUNTED} are counted.`),
  deadLetters: z
    .array(z.object({ n: z.int(), at: z.string(), type: z.string(), to: z.string(), error: z.string() }))
    .describe(`The oldest ${MOST_LISTED}.`),
  lag: z.number().describe("How far the views were behind the log, in milliseconds."),
});
export type Vitals = z.infer<typeof Vitals>;

export interface VitalParts extends Pick<Ports, "log" | "decoder" | "actors" | "clock"> {
  projector: Projector;
  presence: Presence;
  cluster: Cluster | undefined;
  troubles(): Promise<string[]>;
}

export async function vitalsOf(parts: VitalParts): Promise<Vitals> {
  const { projector, cluster } = parts;
  const troubles = await parts.troubles();
  const reachable = cluster?.outage ? undefined : cluster;

  const lag = await projector.lag();
  await projector.catchUp();

  return {
    troubles,
    isCluster: cluster !== undefined,
    models: await circuitsOf("provider", parts),
    breakers: (await circuitsOf("breaker", parts)).filter(({ state }) => state !== "ready"),
    hosts: cluster ? hostsIn(cluster) : [],
    queues: [...((await reachable?.queues.depths()) ?? [])].map(([name, waiting]) => ({ name, waiting })),
    actors: await workOf(parts),
    deadLetters: reachable ? await deadLettersIn(reachable) : [],
    lag,
  };
}

async function circuitsOf(kind: "provider" | "breaker", parts: VitalParts): Promise<Circuit[]> {
  const rows = await parts.projector.select(ACTORS, { where: { kind }, orderBy: "id", limit: MOST_LISTED });

  return Promise.all(
    rows.map(async ({ id, state }) => {
      const circuit = { name: addresseeOf(id), state: String(state) };
      if (state !== "cooling" && state !== "probing") return circuit;

      const { until = 0, error } = ((await replay(parts, id))?.state as ProviderState | undefined)?.context ?? {};
      return { ...circuit, until: timeOf(until), error: error?.message };
    }),
  );
}

async function workOf({ projector, clock, presence }: VitalParts): Promise<Vitals["actors"]> {
  const due = await projector.select(ACTORS, { where: { wake: { atMost: clock.now() } }, limit: MOST_COUNTED });
  const owners = [...new Set(due.flatMap(({ owner }) => owner ?? []))];
  const alive = owners.filter((owner) => owner === presence.host || presence.check(owner) === "alive");

  const working = due.filter(({ owner }) => owner !== null && alive.includes(owner)).length;
  return { working, waiting: due.length - working };
}

async function deadLettersIn({ deadLetters }: Cluster): Promise<Vitals["deadLetters"]> {
  const found: Vitals["deadLetters"] = [];

  for await (const { n, at, refusal } of deadLetters.all()) {
    const { type = "", to = "", error } = refusal;
    if (found.push({ n, at, type, to, error }) === MOST_LISTED) break;
  }
  return found;
}
