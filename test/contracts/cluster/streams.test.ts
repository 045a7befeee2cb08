import { connect } from "nats";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import type { Envelope } from "../../../events/envelope.ts";
import type { Delivery } from "../../../infra/cluster/port.ts";
import { feedOf } from "../../support/nats-client.ts";
import { hasNats } from "../../support/servers/nats.ts";
import { network } from "./network.ts";

const parcel = (to: string) => ({ command: { type: "agent.start", id: `for ${to}`, to, data: {} }, from: "test" });

function heldWorker(room: () => number) {
  const taken: (Delivery & { done(): void; giveBack(): void })[] = [];
  const take = (delivery: Delivery) =>
    new Promise<void>((done, giveBack) => taken.push({ ...delivery, done, giveBack: () => giveBack(new Error()) }));

  return { taken, worker: { room, take } };
}

describe.skipIf(!hasNats)("a queue on NATS (needs nats-server)", () => {
  it("keeps a parcel until a worker has dealt with it, and hands out only what there is room for", async () => {
    const { join, synced } = await network();
    const { queues } = await join();
    const tickets = await Promise.all(["a", "b.c *", "d"].map((to) => queues.put("agent", parcel(to))));
    expect(await queues.peek("agent", "b.c *")).toMatchObject(parcel("b.c *"));
    expect([...(await queues.depths()).keys()]).toContain("agent");

    const { taken, worker } = heldWorker(() => 2);
    await queues.work("agent", worker);
    await vi.waitFor(() => expect(taken).toHaveLength(2));
    await synced();
    expect([taken.length, await tickets[0].isQueued()]).toEqual([2, true]);

    taken[0].done();
    await vi.waitFor(async () => expect([taken.length, await tickets[0].isQueued()]).toEqual([3, false]));
    expect(taken.map((delivery) => delivery.parcel)).toEqual(["a", "b.c *", "d"].map(parcel));
  });

  it("delivers a parcel again when it is given back, and counts the times", async () => {
    const { queues } = await (await network()).join();
    const { taken, worker } = heldWorker(() => 1);
    await queues.work("agent", worker);
    await queues.put("agent", parcel("a"));

    (await vi.waitUntil(() => taken[0])).giveBack();

    expect(await vi.waitUntil(() => taken[1])).toMatchObject({ parcel: parcel("a"), count: 2 });
  });

  it("says that it is still working on a slow parcel, well before the server would deliver it again", async () => {
    const { join, server, pass } = await network();
    const { queues } = await join();
    const client = await connect({ servers: server.url });
    onTestFinished(() => client.close());

    const said: string[] = [];
    client.subscribe("$JS.ACK.>", { callback: (_, message) => said.push(message.string()) });
    await client.flush();

    const { taken, worker } = heldWorker(() => 1);
    await queues.work("agent", worker);
    await queues.put("agent", parcel("slow"));
    await vi.waitUntil(() => taken[0]);
    await pass(3500);
    taken[0].done();

    await vi.waitFor(() => expect(said).toEqual(["+WPI", "+WPI", "+ACK"]));
  });

  it("says whether a sender heard its refusal", async () => {
    const { queues } = await (await network()).join();
    const { taken, worker } = heldWorker(() => 3);
    const refusal = { status: "refused", error: "No.", errorCode: "refused" } as const;
    const listener = vi.fn();

    await queues.put("agent", parcel("listening"), listener);
    (await queues.put("agent", parcel("left"), listener)).leave();
    await queues.put("agent", parcel("never listened"));
    await queues.work("agent", worker);
    await vi.waitUntil(() => taken[2]);

    expect(await Promise.all(taken.map(({ reply }) => reply(refusal)))).toEqual([true, false, false]);
    expect(listener.mock.calls).toEqual([[refusal]]);
  });

  it("works again after a wipe, and lets a sender see that its parcel was lost", async () => {
    const { join, server, outage, pass } = await network();
    const { queues } = await join();
    const { taken, worker } = heldWorker(() => 1);
    const lost = await queues.put("workflow", parcel("lost"));
    await queues.work("agent", worker);

    await outage(server.wipe);
    await queues.put("agent", parcel("new"));
    while (!taken[0]) await pass(250);

    expect([taken[0].parcel, await lost.isQueued()]).toEqual([parcel("new"), false]);
  });
});

const event = (n: number, data = {}): Envelope => ({
  id: `e${n}`,
  type: "thing.happened",
  stream: "r",
  version: n,
  position: `${n}`.padStart(4, "0"),
  at: "2030-01-01T00:00:00.000Z",
  correlationId: "r",
  causationId: "c",
  data,
});

describe.skipIf(!hasNats)("the feed on NATS (needs nats-server)", () => {
  const events = Array.from({ length: 200 }, (_, n) => event(n + 1));

  async function setUp() {
    const net = await network();
    const client = await connect({ servers: net.server.url });
    onTestFinished(() => client.close());
    return { ...net, client, feed: (await net.join()).feed };
  }

  it("stores each event once and in order, though two relays and a stranger write to it", async () => {
    const { join, client, feed } = await setUp();

    async function relay(own: typeof feed, size: number) {
      for (let end = await own.end("log"); end.position !== "0200"; end = await own.end("log")) {
        const batch = events.filter(({ position }) => position > end.position).slice(0, size);
        const extended = own.extend(end, batch).catch(() => {});
        if (Number(end.position) % 3 === 1 && end.sequence % 2 === 0) client.publish("troupe.evt.r.forged", "{}");
        await extended;
      }
    }
    await Promise.all([relay(feed, 7), relay((await join()).feed, 11)]);

    expect((await feedOf(client)).filter(({ id }) => id)).toEqual(events);
  });

  it("turns down a relay that goes on from before a wipe", async () => {
    const { server, outage, feed } = await setUp();
    const end = await feed.extend(await feed.end("log"), events.slice(0, 3));

    await outage(server.wipe);
    expect(await feed.end("log")).toEqual({ position: "", sequence: 0 });

    await expect(feed.extend(end, events.slice(3, 6))).rejects.toThrow();
    expect(await feed.end("log")).toEqual({ position: "", sequence: 0 });
  });

  it("takes over an empty stream that an operator has made", async () => {
    const { client, feed } = await setUp();
    const { streams } = await client.jetstreamManager();
    await streams.add({ name: "TROUPE_EVENTS", subjects: ["troupe.evt.>"], max_msgs: 7 });

    await feed.end("one");

    expect([await feed.source(), (await streams.info("TROUPE_EVENTS")).config.max_msgs]).toEqual(["one", 7]);
  });

  it("belongs to one log", async () => {
    const { feed } = await setUp();
    await feed.end("one");

    expect(await feed.source()).toBe("one");
    await expect(feed.end("other")).rejects.toThrow("another log");
  });

  it("leaves out, by name, the fields that make an event too large", async () => {
    const { client, feed } = await setUp();
    await feed.extend(await feed.end("log"), [event(1, { tool: "read", output: "é".repeat(600_000) })]);

    expect(await feedOf(client)).toEqual([{ ...event(1, { tool: "read" }), omitted: ["output"] }]);
  });
});
