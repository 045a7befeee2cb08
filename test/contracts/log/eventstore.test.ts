import { randomUUID } from "node:crypto";
import { EventStoreDBClient, jsonEvent, type RecordedEvent } from "@eventstore/db-client";
import { status } from "@grpc/grpc-js";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Problem } from "../../../commands/problem.ts";
import type { Change } from "../../../events/commit.ts";
import type { Clock } from "../../../infra/clock/port.ts";
import { Connection, PATIENCE } from "../../../infra/log/eventstore/connection.ts";
import { openEventStoreLog } from "../../../infra/log/eventstore/log.ts";
import { encode } from "../../../infra/log/eventstore/records.ts";
import { WATCH } from "../../../infra/log/eventstore/watcher.ts";
import { type Log, PAGE, START } from "../../../infra/log/port.ts";
import { startEventStore } from "../../support/servers/eventstore/index.ts";
import { Refusal } from "../../support/servers/eventstore/protocol.ts";
import { VirtualClock } from "../../support/virtual-clock.ts";
import { commit, everything, logContract, NO_BLOBS, plant, tombstone } from "./contract.ts";

const REAL = process.env.TROUPE_TEST_ESDB;

const eventually = (check: () => unknown) => vi.waitFor(check, 30_000);
const events = (count: number, text = "") => Array.from({ length: count }, () => ({ type: "t.x", data: { text } }));
const opens = (...keys: string[]) => ({ changes: keys.map((key): Change => ["open", key, "child", "thing"]) });
const failureOf = (call: Promise<unknown>) => call.then(expect.unreachable, (error: Error) => error);

async function serve() {
  const server = await startEventStore();
  onTestFinished(() => server.close());
  return server;
}

async function open(url: string, clock?: Clock) {
  const log = await openEventStoreLog(url, clock);
  onTestFinished(() => log.close());
  return log;
}

async function setUp(clock?: Clock) {
  const server = await serve();
  return { server, log: await open(server.url, clock) };
}

/** The server as any other program sees it. */
function outsider(url: string) {
  const client = EventStoreDBClient.connectionString(url);

  return {
    client,
    write: (stream: string, count: number, data = {}) =>
      client.appendToStream(
        stream,
        Array.from({ length: count }, () => jsonEvent({ type: "other", data })),
      ),
    async read(stream: string) {
      const records: RecordedEvent[] = [];
      for await (const { event } of client.readStream(stream)) if (event) records.push(event);
      return records;
    },
  };
}

function versionsSeenBy(log: Log) {
  const versions: number[] = [];
  log.watch(({ version }) => versions.push(version));
  return versions;
}

describe("the EventStoreDB log, against a double", () => {
  logContract(async () => {
    const { url } = await serve();
    return () => openEventStoreLog(url);
  });
});

describe.skipIf(!REAL)("the EventStoreDB log, against a real server", () => {
  logContract(async () => {
    const url = `${REAL}${REAL?.includes("?") ? "&" : "?"}prefix=test_${randomUUID()}`;
    return () => openEventStoreLog(url);
  });
});

describe("the EventStoreDB log's streams", () => {
  it("hold each event with its own type and data, and a marker for a commit with none", async () => {
    const { server, log } = await setUp();
    const three = [
      { type: "t.x", v: 2, data: { a: 1 }, blobs: { b: "h" } },
      { type: "$>", data: {} },
      { type: "t.y", data: { c: 3 } },
    ];
    const written = [commit("a", 3, { events: three }), commit("a", 4, { events: [] })];
    for (const one of written) await log.append(one, NO_BLOBS);

    expect(await outsider(server.url).read("troupe.stream-a")).toMatchObject([
      { type: "t.x", data: { a: 1 }, isJson: true },
      { type: "troupe.escaped" },
      { type: "t.y", data: { c: 3 } },
      { type: "troupe.committed", revision: 3n },
    ]);
    expect(await log.read("a", 0)).toEqual(written.map((one) => ({ ...one, position: expect.any(String) })));
  });

  it("give a whole commit to a read that begins inside it", async () => {
    const { log } = await setUp();
    await log.append(commit("a", 3, { events: events(3) }), NO_BLOBS);
    const [whole] = await log.read("a", 0);

    expect(await log.read("a", 2)).toEqual([whole]);
    expect(await log.readAll(whole.position, { isInclusive: true })).toEqual([whole]);
    expect(await log.readAll(whole.position, { isInclusive: true, root: "a" })).toEqual([whole]);
  });

  it("give a forked commit events of its own, and keep names apart that UTF-8 would merge", async () => {
    const { server, log } = await setUp();
    const names = ["a", "b", "\ud800", "\ud801", ""];
    for (const stream of names) await log.append(commit(stream, 1, { id: "same" }), NO_BLOBS);

    const { read } = outsider(server.url);
    expect((await read("troupe.stream-a"))[0].id).not.toBe((await read("troupe.stream-b"))[0].id);
    expect((await everything(log)).map(({ stream }) => stream)).toEqual(names);
  });

  it("spill a commit whose bulk is not in its events, and end a page by size", async () => {
    const { log } = await setUp();
    const state = "x".repeat(PAGE.characters);
    const large = commit("a", 1, { events: [], state });
    const versions = versionsSeenBy(log);

    const appended = await log.append(large, NO_BLOBS);
    await log.append(commit("a", 2), NO_BLOBS);

    expect(await log.append(large, NO_BLOBS)).toEqual(appended);
    for (const page of [await log.read("a", 0), await log.readAll(START), await log.readAll(START, { root: "a" })]) {
      expect(page.map((one) => one.state === state)).toEqual([true]);
    }
    await eventually(() => expect(versions).toEqual([1, 2]));
  });

  it("refuse more events than one append can hold, and write none", async () => {
    const { log } = await setUp();

    await expect(log.append(commit("a", 30_000, { events: events(30_000) }), NO_BLOBS)).rejects.toMatchObject({
      code: "storage",
    });
    expect(await log.read("a", 0)).toEqual([]);
  });

  it("are apart from another prefix's, and from strangers'", async () => {
    const { server, log } = await setUp();
    const other = await open(`${server.url}&prefix=troupe-2`);
    const versions = versionsSeenBy(log);

    await other.append(commit("a", 2, { events: events(2) }), new Map([["h", "1"]]));
    await outsider(server.url).write("orders", 3000);
    await log.append(commit("a", 1), NO_BLOBS);

    expect(other.id).not.toBe(log.id);
    expect(await log.readAll(START)).toMatchObject([{ version: 1 }]);
    expect(await log.blob("a", "h")).toBeUndefined();
    await eventually(() => expect(versions).toEqual([1]));
  });

  it("are polled without crossing the same strangers' events twice", async () => {
    const { server, log } = await setUp();
    await outsider(server.url).write("orders", 500);
    await log.readAll(START);
    await log.append(commit("a", 1), NO_BLOBS);

    server.traffic.eventsRead = 0;
    expect(await log.readAll(START)).toHaveLength(1);
    expect(server.traffic.eventsRead).toBeLessThan(5);
  });

  it("are reported as damaged when one was soft-deleted, and so goes on with its old numbering", async () => {
    const { server, log } = await setUp();
    const { client } = outsider(server.url);
    await log.append(commit("a", 2, { events: events(2) }), NO_BLOBS);

    // What the server holds once a new first commit has followed the deletion.
    await client.appendToStream("$$troupe.stream-a", jsonEvent({ type: "$metadata", data: { $tb: 2 } }));
    await client.appendToStream("troupe.stream-a", encode(commit("a", 1)).records);

    for (const after of [0, 1]) await expect(log.read("a", after)).rejects.toThrow(/damaged.*"a".*deleted/);
  });

  it("are not read from a position of another kind of log", async () => {
    const { log } = await setUp();

    await expect(log.readAll("000000000007")).rejects.toMatchObject({ code: "invalid" });
  });
});

describe("one root of the EventStoreDB log", () => {
  it("is read without the events before, between or after its own", async () => {
    const { server, log } = await setUp();
    await log.append(commit("noise", 300, { events: events(300) }), NO_BLOBS);
    await log.append(commit("r", 1, opens("a/b")), NO_BLOBS);
    await log.append(commit("noise", 600, { events: events(300) }), NO_BLOBS);
    await log.append(commit("r/a%2Fb", 1), NO_BLOBS);
    await log.append(commit("noise", 900, { events: events(300) }), NO_BLOBS);

    server.traffic.eventsRead = 0;
    expect((await everything(log, "r")).map(({ stream }) => stream)).toEqual(["r", "r/a%2Fb"]);
    expect(server.traffic.eventsRead).toBeLessThan(10);
  });

  it("is polled with one read, however many children it has", async () => {
    const { server, log } = await setUp();
    const keys = Array.from({ length: 40 }, (_, index) => `c${index}`);
    await log.append(commit("r", 1, opens(...keys)), NO_BLOBS);
    await Promise.all(keys.map((key) => log.append(commit(`r/${key}`, 1), NO_BLOBS)));
    const all = await everything(log, "r");

    server.traffic.reads = 0;
    expect(await log.readAll(all[40].position, { root: "r" })).toEqual([]);
    expect(server.traffic.reads).toBe(1);
  });

  it("has no gaps for readers who join while its children are being written", async () => {
    const { server, log } = await setUp();
    const keys = ["a", "b", "c", "d"];
    await log.append(commit("r", 1, opens(...keys)), NO_BLOBS);

    async function follow() {
      const reader = await open(server.url);
      const seen: string[] = [];
      while (seen.at(-1) !== end) {
        const page = await reader.readAll(seen.at(-1) ?? START, { root: "r" });
        seen.push(...page.map(({ position }) => position));
      }
      return seen;
    }

    let end: string | null = null;
    const followers: Promise<string[]>[] = [];
    const write = async (key: string) => {
      for (let version = 1; version <= 30; version++) {
        await log.append(commit(`r/${key}`, version), NO_BLOBS);
        if (key === "a" && version % 8 === 1) followers.push(follow());
      }
    };
    await Promise.all(keys.map(write));

    const positions = (await everything(log)).map(({ position }) => position);
    end = positions[120];
    for (const seen of await Promise.all(followers)) expect(seen).toEqual(positions);
  });

  it("is still whole after more was written than is worth scanning", async () => {
    const { log } = await setUp();
    await log.append(commit("r", 1), NO_BLOBS);
    const [first] = await everything(log, "r");

    await log.append(commit("r", 2), NO_BLOBS);
    await log.append(commit("noise", 2500, { events: events(2500) }), NO_BLOBS);
    await log.append(commit("r", 3), NO_BLOBS);

    expect(await log.readAll(first.position, { root: "r" })).toMatchObject([{ version: 2 }, { version: 3 }]);
  });
});

describe("opening the EventStoreDB log", () => {
  const withPassword = (url: string) => url.replace("//", "//admin:hunter2@");

  it("never asks what the server supports, which would lead to BatchAppend and its lack of deadlines", async () => {
    const discovery = vi.spyOn(
      EventStoreDBClient.prototype as unknown as { capabilities: unknown },
      "capabilities",
      "get",
    );
    onTestFinished(() => discovery.mockRestore());

    const { log } = await setUp();

    expect((await log.append(commit("a", 1), NO_BLOBS)).ok).toBe(true);
    expect(discovery).not.toHaveBeenCalled();
  });

  it("gives every one of several first openers the same id", async () => {
    const { url } = await serve();

    const logs = await Promise.all([open(url), open(url), open(url), open(withPassword(url))]);

    expect(new Set(logs.map(({ id }) => id)).size).toBe(1);
  });

  it("leaves nothing of an erased tree to survive a scavenge, not even a loser's blob or a late child", async () => {
    const { server, log } = await setUp();
    const stale = await open(server.url);
    await plant(log, "r", "private");
    await plant(log, "other", "public");
    await log.append(commit("r", 1), new Map([["lost", '"private"']]));

    await log.erase([tombstone("r")]);
    await expect(stale.append(commit("r/late", 1, { events: events(1, "private") }), NO_BLOBS)).rejects.toThrow();
    const before = await everything(log);

    expect(server.holds("private")).toBe(true);
    server.scavenge();
    expect([server.holds("private"), server.holds("public")]).toEqual([false, true]);
    expect(await everything(await open(server.url))).toEqual(before);
  });

  it("finishes an erasure that was cut off at any write, and shows no commit without its blob meanwhile", async () => {
    const { append } = Connection.prototype;
    const spy = vi.spyOn(Connection.prototype, "append");
    onTestFinished(() => spy.mockRestore());
    let writes = 0;

    for (let isCut = true; isCut; writes++) {
      const { server, log } = await setUp();
      await plant(log, "r", "private");

      let left = writes;
      spy.mockImplementation(function (...given) {
        return left-- === 0 ? Promise.reject(new Error("cut")) : append.apply(this, given);
      });
      isCut = await log.erase([tombstone("r")]).then(
        () => false,
        () => true,
      );
      left = -1;

      const next = await open(server.url);
      if (!(await next.blob("r", "h"))) expect(await everything(next)).toMatchObject([{ state: "erased" }]);
      await next.erase([tombstone("r")]);
      server.scavenge();

      expect(server.holds("private"), `after ${writes} writes`).toBe(false);
      expect(await everything(next)).toMatchObject([{ version: 3, state: "erased" }]);
    }
    expect(writes).toBeGreaterThan(6);
  });

  it("refuses a newer format, and a stream that Troupe did not make", async () => {
    const { server } = await setUp();
    await outsider(server.url).write("troupe.log", 1, { format: 2 });
    await outsider(server.url).write("theirs.log", 1);

    await expect(open(server.url)).rejects.toThrow(/newer Troupe \(format 2\)/);
    await expect(open(`${server.url}&prefix=theirs`)).rejects.toThrow(/not one that Troupe made/);
  });

  it("says that access was denied, or that the server is away, without the password", async () => {
    const server = await serve();

    server.faults.deniesAccess = true;
    const denied = await failureOf(open(withPassword(server.url)));
    await server.stop();
    const away = await failureOf(open(withPassword(server.url)));

    expect(denied).toMatchObject({ code: "invalid", message: expect.stringMatching(/denied access/) });
    expect(away).toMatchObject({ code: "unavailable", message: expect.stringMatching(/ECONNREFUSED/) });
    expect(denied.message + away.message).not.toContain("hunter2");
  });

  it.each([
    "http://admin:hunter2@HOST",
    "esdb://admin:hunter2@",
    "esdb://admin:hunter2",
    "esdb://admin:hunter2/x@HOST",
    "esdb://admin:hunter2%@HOST",
    "esdb://admin:hunter2@HOST000",
    "esdb://admin:hunter2@HOST?tls=maybe",
    "esdb://admin:hunter2@HOST?tlsCAFile=missing.pem",
    "esdb://admin:hunter2@HOST?prefix=a.b",
    "esdb://admin:hunter2@HOST?tls=false&tlsVerifyCert=false",
    "esdb://admin:hunter2@HOST?tls=false&throwOnAppendFailure=false",
    "esdb://HOST?password=hunter2",
  ])("refuses %s, without the password", async (url) => {
    const { port } = await serve();

    const failure = await failureOf(open(url.replace("HOST", `127.0.0.1:${port}`)));

    expect(failure).toMatchObject({ code: "invalid", message: expect.stringMatching(/cannot be used/) });
    expect(failure.message).not.toContain("hunter2");
  });

  it("gives up on a server that does not answer", async () => {
    const [server, clock] = [await serve(), new VirtualClock()];
    server.faults.stalledReads = 1;

    const failure = failureOf(open(server.url, clock));
    await eventually(() => expect(server.faults.stalledReads).toBe(0));
    await clock.advance(PATIENCE.connect);

    expect(await failure).toMatchObject({ code: "unavailable" });
  });

  it("follows a follower to its leader", async () => {
    const [{ server: leader, log }, follower] = [await setUp(), await serve()];
    follower.faults.leaderPort = leader.port;

    expect((await open(follower.url)).id).toBe(log.id);
  });
});

describe("the EventStoreDB log, when its server fails", () => {
  it("is unavailable during an outage, and works at the first call after it", async () => {
    const { server, log } = await setUp();

    for (let version = 1; version <= 3; version++) {
      await server.stop();
      const calls = [log.read("a", 0), log.readAll(START), log.readAll(START, { root: "a" }), log.blob("a", "h")];
      const failures = await Promise.all(calls.map(failureOf));
      failures.push(await failureOf(log.append(commit("a", version), NO_BLOBS)));
      for (const failure of failures) expect(failure).toMatchObject({ code: "unavailable" });

      await server.start();
      expect((await log.append(commit("a", version), NO_BLOBS)).ok).toBe(true);
    }
    expect(await everything(log, "a")).toHaveLength(3);
  });

  it("reads at once after a restart that it did not notice, or one UNAVAILABLE", async () => {
    const { server, log } = await setUp();

    await server.stop();
    await server.start();
    expect(await log.read("a", 0)).toEqual([]);

    server.faults.unavailable = 1;
    expect(await log.read("a", 0)).toEqual([]);
  });

  it.each([false, true])("leaves a lost answer's fate open, and stores it once (no position: %s)", async (omits) => {
    const { server, log } = await setUp();
    const sent = commit("a", 2, { events: events(2) });
    Object.assign(server.faults, { lostAnswers: 1, omitsRepeatedPositions: omits });

    expect(await failureOf(log.append(sent, NO_BLOBS))).not.toBeInstanceOf(Problem);
    const appended = await log.append(sent, NO_BLOBS);

    expect(await log.read("a", 0)).toEqual([{ ...sent, position: appended.ok && appended.position }]);
  });

  it.each([
    ["stream-deleted", status.FAILED_PRECONDITION, { "stream-name": "troupe.stream-a" }, "storage", "for good"],
    ["maximum-append-size-exceeded", status.INVALID_ARGUMENT, { "maximum-append-size": "9" }, "storage", "too large"],
    ["access-denied", status.PERMISSION_DENIED, {}, "invalid", "denied access"],
  ])("takes the trailer %s for a definite no", async (exception, grpcStatus, trailers, code, words) => {
    const { server, log } = await setUp();
    vi.spyOn(server.faults, "admit").mockImplementationOnce(() => {
      throw new Refusal(grpcStatus, "No", { exception, ...trailers });
    });

    const failure = await failureOf(log.append(commit("a", 1), NO_BLOBS));

    expect(failure).toMatchObject({ code, message: expect.stringContaining(words) });
  });

  it("leaves an append's fate open after ABORTED, which is the server's own timeout", async () => {
    const { server, log } = await setUp();
    vi.spyOn(server.faults, "admit").mockImplementationOnce(() => {
      throw new Refusal(status.ABORTED, "Operation timed out");
    });

    const failure = await failureOf(log.append(commit("a", 1), NO_BLOBS));

    expect([failure instanceof Problem, failure.message]).toEqual([false, expect.stringContaining("may have stored")]);
  });

  it("writes no commit after half a blob, and finishes the blob next time", async () => {
    const { server, log } = await setUp();
    const blobs = new Map([["h", JSON.stringify("é".repeat(600_000))]]);
    server.faults.lostAnswers = 1;

    await expect(log.append(commit("a", 1), blobs)).rejects.toMatchObject({ code: "unavailable" });
    expect([await log.read("a", 0), await log.blob("a", "h")]).toEqual([[], undefined]);

    await log.append(commit("a", 1), blobs);
    expect((await log.blob("a", "h")) === blobs.get("h")).toBe(true);
  });

  it("gives up on a stalled read, and cancels it", async () => {
    const clock = new VirtualClock();
    const { server, log } = await setUp(clock);
    server.faults.stalledReads = 1;

    const failure = failureOf(log.read("a", 0));
    await eventually(() => expect(server.faults.stalledReads).toBe(0));
    await clock.advance(PATIENCE.call);

    expect(await failure).toMatchObject({ code: "unavailable" });
    expect(await log.read("a", 0)).toEqual([]);
    await eventually(() => expect(server.traffic.open).toBe(0));
  });

  it("gives up on a stalled append, and leaves its fate open", async () => {
    const clock = new VirtualClock();
    const { server, log } = await setUp(clock);
    server.faults.stalledAppends = 1;

    const failure = failureOf(log.append(commit("a", 1), NO_BLOBS));
    await eventually(() => expect(server.faults.stalledAppends).toBe(0));
    await clock.advance(PATIENCE.call);

    expect(await failure).not.toBeInstanceOf(Problem);
    expect(await log.read("a", 0)).toHaveLength(1);
  });

  it("tells a watcher of each commit once, across ended subscriptions and an outage", async () => {
    const { server, log } = await setUp();
    const versions = versionsSeenBy(log);

    for (let version = 1; version <= 90; version++) {
      await log.append(commit("a", version), NO_BLOBS);
      if (version % 30 !== 10) continue;

      await eventually(() => expect(versions).toHaveLength(version));
      if (version === 40) {
        await server.stop();
        await failureOf(log.head());
        await server.start();
      } else server.faults.endSubscriptions();
    }

    await eventually(() => expect(versions).toEqual(Array.from({ length: 90 }, (_, index) => index + 1)));
  });

  it("tells a watcher of commits that a checkpoint overtook while they were buffered", async () => {
    const { subscribeToAll } = EventStoreDBClient.prototype;
    const spy = vi.spyOn(EventStoreDBClient.prototype, "subscribeToAll");
    onTestFinished(() => spy.mockRestore());
    spy.mockImplementation(function (...given) {
      const subscription = subscribeToAll.apply(this, given).pause();
      return subscription.once("caughtUp", () => subscription.resume());
    });

    const { server, log } = await setUp();
    const writer = await open(server.url);
    for (const version of [1, 2, 3]) await writer.append(commit("a", version), NO_BLOBS);
    await outsider(server.url).write("orders", 100);

    const versions = versionsSeenBy(log);

    await eventually(() => expect(versions).toEqual([1, 2, 3]));
  });

  it("replaces a subscription that has stalled", async () => {
    const clock = new VirtualClock();
    const { server, log } = await setUp(clock);
    server.faults.stalledSubscriptions = 1;

    const versions = versionsSeenBy(log);
    await log.append(commit("a", 1), NO_BLOBS);
    await eventually(() => expect(server.faults.stalledSubscriptions).toBe(0));
    await clock.advance(WATCH.quiet + WATCH.pauses.longest);

    await eventually(() => expect([versions, server.traffic.open]).toEqual([[1], 1]));
  });

  it("leaves no call and no timer behind when it is closed", async () => {
    const clock = new VirtualClock();
    const { server, log } = await setUp(clock);
    server.faults.stalledReads = 1;
    log.watch(() => {});
    const stalled = failureOf(log.read("a", 0));
    await eventually(() => expect([server.faults.stalledReads, server.faults.subscriptions.size]).toEqual([0, 1]));

    await log.close();

    expect(await stalled).toMatchObject({ code: "closed" });
    await expect(log.append(commit("a", 1), NO_BLOBS)).rejects.toMatchObject({ code: "closed" });
    await eventually(() => expect(server.traffic.open).toBe(0));
    expect(() => clock.step()).toThrow(/nothing is waiting/);
  });
});

describe("the EventStoreDB double", () => {
  const event = (data = {}) => jsonEvent({ type: "t", data });

  it("takes the same events again, but not a matching start with another end", async () => {
    const { client } = outsider((await serve()).url);
    const [one, two, first] = [event(), event(), { expectedRevision: "no_stream" } as const];

    const appended = await client.appendToStream("s", [one, two], first);
    await client.appendToStream("s", event());

    expect(await client.appendToStream("s", [one, two], first)).toEqual(appended);
    await expect(client.appendToStream("s", [one, event()], first)).rejects.toMatchObject({ actualVersion: 2n });
  });

  it("refuses an append over 1 MiB, a reserved name and a read of a missing stream", async () => {
    const { write, read } = outsider((await serve()).url);

    await expect(write("s", 2, { text: "x".repeat(600_000) })).rejects.toMatchObject({ maxAppendSize: 1024 * 1024 });
    await expect(write("$s", 1)).rejects.toMatchObject({ type: "access-denied" });
    await expect(read("s")).rejects.toMatchObject({ type: "stream-not-found" });
  });
});
