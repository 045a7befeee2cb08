import { once } from "node:events";
import { createServer } from "node:net";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { openLink } from "../../../infra/cluster/nats/link.ts";
import { startGuardedNats } from "../../support/servers/guarded-nats.ts";
import { hasNats } from "../../support/servers/nats.ts";
import { VirtualClock } from "../../support/virtual-clock.ts";
import { network } from "./network.ts";

describe.skipIf(!hasNats)("a connection to NATS (needs nats-server)", () => {
  it("outlasts a topic whose name is longer than the server's longest line", async () => {
    const { join, synced } = await network();
    const [near, far] = [await join(), await join()];
    const [long, alike] = ["a", "b"].map((end) => `deltas:${"語".repeat(600)}${end}`);
    const heard: unknown[] = [];

    far.bus.subscribe(long, (message) => heard.push(message));
    await synced();
    near.bus.publish(alike, "for another");
    near.bus.publish(long, "for it");
    await synced();

    expect([heard, near.outage, far.outage]).toEqual([["for it"], undefined, undefined]);
  });

  it("is still being made again after the ten attempts at which the client would close for good", async () => {
    const { join, server, outage } = await network();
    const cluster = await join();

    await outage(async () => {
      const broken = createServer((socket) => socket.destroy()).listen(server.port, "127.0.0.1");
      for (let attempts = 0; attempts < 12; attempts++) await once(broken, "connection");
      await once(broken.close(), "close");
    });

    expect(await cluster.feed.source()).toBeUndefined();
  });

  it("warns of a publish that was denied, and names its subject, since nothing else shows it", async () => {
    const server = await startGuardedNats();
    onTestFinished(server.close);

    const warn = vi.fn();
    const options = { dir: ".", clock: new VirtualClock(), stringify: JSON.stringify, warn };
    const link = await openLink(server.urlOf("tools"), options);
    onTestFinished(() => link.close());

    link.publish("troupe.beat.host", link.encode(null));

    const [fields] = await vi.waitUntil(() => warn.mock.calls[0], 20_000);
    expect(fields).toMatchObject({ error: "PERMISSIONS_VIOLATION", operation: "publish", subject: "troupe.beat.host" });
  });
});
