import { describe, expect, it, vi } from "vitest";
import { hasNats } from "../../support/servers/nats.ts";
import { network } from "./network.ts";

describe.skipIf(!hasNats)("presence on NATS (needs nats-server)", () => {
  it("follows a host from serving, through draining, to gone", async () => {
    const { join, synced, until } = await network();
    const [watcher, host] = [await join(), await join()];
    const seen = [watcher.presence.check(host.presence.host)];

    for (const change of [() => until(host.drain(0)), () => host.close()]) {
      await change();
      await synced();
      seen.push(watcher.presence.check(host.presence.host));
    }

    expect(seen).toEqual(["alive", "draining", "dead"]);
  });

  it("suspects a host after five seconds of silence, and no sooner", async () => {
    const { join, pass } = await network();
    const [watcher, host] = [await join(), await join()];

    await pass(2000);
    host.kill();
    await pass(3500);
    expect(watcher.presence.check(host.presence.host)).toBe("alive");

    await pass(2500);
    expect(watcher.presence.check(host.presence.host)).toBe("suspect");
  });

  it("doubts a host that is cut off, though its own clock has been set back", async () => {
    const host = await (await network()).join();
    const start = host.clock.now();

    host.wire.silence();
    vi.spyOn(host.clock, "now").mockImplementation(() => start - 3_600_000 + host.clock.elapsed);
    await host.clock.advance(4500, 1);

    expect(host.presence.check(host.presence.host)).toBe("suspect");
    host.wire.reset();
  });

  it("blames nobody for an outage of the server", async () => {
    const { join, pass, outage } = await network();
    const [watcher, host] = [await join(), await join()];

    await outage(async () => {
      await pass(60_000);
      expect(watcher.presence.check(host.presence.host)).toBe("alive");
    });
    await pass(10_000);

    expect(watcher.presence.check(host.presence.host)).toBe("alive");
  });

  it("gives a host that it has never heard of time to speak", async () => {
    const { join, pass } = await network();
    const watcher = await join();
    await pass(10_000);
    expect(watcher.presence.check("stranger")).toBe("alive");

    await pass(6000);
    expect(watcher.presence.check("stranger")).toBe("suspect");
  });

  it("tells a newcomer at once who serves what, and does not count a client", async () => {
    const { join } = await network();
    const host = await join();
    host.bus.serve("tool:pay", async () => null);

    const client = await join({ isHost: false });

    expect(client.bus.isServed("tool:pay")).toBe(true);
    expect(host.members()).toEqual(client.members());
    expect(host.members()).toMatchObject([{ host: host.presence.host, serves: ["tool:pay"] }]);
  });

  it("gives a duty to the oldest host that stands for it, and passes it on", async () => {
    const { join, synced, pass, until } = await network();
    const [_bystander, first, second, third] = [await join(), await join(), await join(), await join()];
    const leads = [first, second, third].map((host) => host.stand("relay"));
    const leaders = (from: number) => leads.slice(from).map((isLeader) => isLeader());

    await synced();
    expect(leaders(0)).toEqual([true, false, false]);

    await until(first.drain(0));
    await synced();
    expect(leaders(0)).toEqual([false, true, false]);

    second.kill();
    await pass(6000);
    expect(leaders(2)).toEqual([true]);
  });
});
