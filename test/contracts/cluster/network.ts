import { expect, onTestFinished, vi } from "vitest";
import { openNatsCluster } from "../../../infra/cluster/nats/cluster.ts";
import { startNats } from "../../support/servers/nats.ts";
import { startRelay } from "../../support/servers/relay.ts";
import { VirtualClock } from "../../support/virtual-clock.ts";

export function connect(url: string, clock = new VirtualClock(), dir = ".") {
  return openNatsCluster(url, { dir, clock, stringify: JSON.stringify, warn() {} });
}

/** Hosts on a real NATS server, whose time moves only with `pass`. */
export async function network() {
  const server = await startNats();
  onTestFinished(server.close);
  const nodes = new Set<Awaited<ReturnType<typeof join>>>();

  async function join({ isHost = true } = {}) {
    const clock = new VirtualClock();
    const wire = await startRelay(server.url, onTestFinished);
    await clock.advance(nodes.size, 0);

    const cluster = await connect(wire.url, clock);
    const node = Object.assign(cluster, {
      clock,
      wire,
      /** It stays connected and answers, and sends no heartbeat. */
      stall: () => void nodes.delete(node),
      /** Its connection ends, as a killed process's does. */
      kill() {
        nodes.delete(node);
        wire.close();
      },
    });

    onTestFinished(async () => void (await clock.until(cluster.close(), 2).catch(() => {})));
    if (isHost) cluster.presence.announce();
    nodes.add(node);
    await synced();
    return node;
  }

  /** Two round trips each: one for the server to have all that was sent, and one to be given it. */
  async function synced() {
    for (const _ of [1, 2]) await Promise.allSettled([...nodes].map(({ feed }) => feed.source()));
  }

  async function pass(milliseconds: number) {
    for (let passed = 0; passed < milliseconds; passed += 250) {
      for (const { clock } of nodes) await clock.advance(250, 1);
      await synced();
    }
  }

  async function until<Result>(promise: Promise<Result>) {
    let isSettled = false;
    const settled = promise.finally(() => {
      isSettled = true;
    });
    settled.catch(() => {});

    while (!isSettled) await pass(250);
    return settled;
  }

  const allAre = (isUp: boolean) =>
    vi.waitFor(() => expect([...nodes].every(({ outage }) => !outage === isUp)).toBe(true), 10_000);

  /** Stops the server, does something meanwhile, and waits until every host has found it again. */
  async function outage(meanwhile: () => unknown = () => {}) {
    await server.stop();
    await allAre(false);
    await meanwhile();
    await server.start();
    await allAre(true);
  }

  return { server, join, synced, pass, until, outage };
}

/** A handler whose requests end only when the test ends them. */
export function heldHandler() {
  const calls: { request: unknown; signal: AbortSignal; finish(reply: unknown): void }[] = [];
  const handler = (request: unknown, signal: AbortSignal) =>
    new Promise((finish) => calls.push({ request, signal, finish }));

  return { calls, handler };
}
