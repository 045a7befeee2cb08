import { randomBytes } from "node:crypto";
import { expect, it, onTestFinished, vi } from "vitest";
import type { Commit, Logged } from "../../../events/commit.ts";
import { Erased, type Log, START } from "../../../infra/log/port.ts";

export const NO_BLOBS = new Map();

/** Text that does not compress. */
const noise = (length: number) => randomBytes(length / 2).toString("hex");

export function commit(stream: string, version: number, fields: Partial<Commit> = {}): Commit {
  const events = [{ type: "thing.done", data: { version } }];
  return {
    id: crypto.randomUUID(),
    stream,
    version,
    kind: "thing",
    at: 1,
    causes: [],
    events,
    changes: [],
    state: "on",
    ...fields,
  };
}

export const tombstone = (stream: string) => ({ id: crypto.randomUUID(), stream, kind: "thing", at: 2 });

/** A root and its child, with the text in an event of each, and in a blob. */
export async function plant(log: Log, root: string, text: string) {
  const events = [{ type: "t.x", data: { text } }];
  await log.append(commit(root, 1, { events, changes: [["open", "child", "child", "thing"]] }), NO_BLOBS);
  await log.append(commit(`${root}/child`, 1, { events }), new Map([["h", JSON.stringify(text)]]));
  await log.append(commit(root, 2, { events }), NO_BLOBS);
}

export async function everything(log: Log, root?: string) {
  const all: Logged[] = [];
  for (
    let page = await log.readAll(START, { root });
    page.length > 0;
    page = await log.readAll(all.at(-1)?.position ?? START, { root })
  ) {
    all.push(...page);
  }
  return all;
}

/** `store` makes a fresh, empty store, and gives a function that opens one more connection to it. */
export function logContract(store: () => Promise<() => Log | Promise<Log>>) {
  async function connect() {
    const connection = await store();
    return async () => {
      const log = await connection();
      onTestFinished(() => log.close());
      return log;
    };
  }

  it("gives back exactly what was appended, after a restart too", async () => {
    const open = await connect();
    const first = await open();
    const written = commit("a", 1, {
      events: [{ type: "t.x", data: { text: "nul \0, lone \ud800, 日本語", z: 1, a: 2 } }],
      wake: 0,
      owner: "h",
    });

    const appended = await first.append(written, NO_BLOBS);
    await first.close();

    const second = await open();
    expect(second.id).toBe(first.id);
    expect(await second.read("a", 0)).toEqual([{ ...written, position: appended.ok && appended.position }]);
  });

  it("lets exactly one of several racing commits win", async () => {
    const open = await connect();
    const logs = [await open(), await open()];

    const results = await Promise.all([...logs, ...logs].map((log) => log.append(commit("a", 1), NO_BLOBS)));

    expect(results.filter(({ ok }) => ok)).toHaveLength(1);
    expect(await logs[0].read("a", 0)).toHaveLength(1);
  });

  it("refuses a commit from behind the head, or beyond it", async () => {
    const log = await (await connect())();
    const two = [
      { type: "t.x", data: {} },
      { type: "t.y", data: {} },
    ];
    await log.append(commit("a", 2, { events: two }), NO_BLOBS);

    for (const version of [1, 2, 4]) expect(await log.append(commit("a", version), NO_BLOBS)).toEqual({ ok: false });
    expect(await log.append(commit("a", 3, { events: two }), NO_BLOBS)).toEqual({ ok: false });
    expect((await log.append(commit("a", 3, { events: [] }), NO_BLOBS)).ok).toBe(true);
  });

  it("answers a resent commit with its first position, even after later ones", async () => {
    const log = await (await connect())();
    const first = commit("a", 1);

    const appended = await log.append(first, NO_BLOBS);
    await log.append(commit("a", 2), NO_BLOBS);

    expect(await log.append(first, NO_BLOBS)).toEqual(appended);
    expect(await log.read("a", 0)).toHaveLength(2);
  });

  it("reads everything in one order, across pages, with positions that sort as text", async () => {
    const log = await (await connect())();
    const commits = Array.from({ length: 1250 }, (_, index) => commit(`s${index % 5}`, Math.floor(index / 5) + 1));
    for (let next = 0; next < commits.length; next += 5) {
      await Promise.all(commits.slice(next, next + 5).map((one) => log.append(one, NO_BLOBS)));
    }

    const all = await everything(log);
    const positions = all.map(({ position }) => position);

    expect(all.map(({ version }) => version)).toEqual(commits.map(({ version }) => version));
    expect(new Set(all.map(({ id }) => id))).toEqual(new Set(commits.map(({ id }) => id)));
    expect((await log.head()) >= (positions.at(-1) ?? "")).toBe(true);
    expect((await log.readAll(positions[7], { isInclusive: true }))[0]).toEqual(all[7]);
    expect(positions).toEqual([...new Set(positions)].sort());
    expect((await log.read("s1", 248)).map(({ version }) => version)).toEqual([249, 250]);
  });

  it("reads one root with its children, and no neighbour with a similar name", async () => {
    const log = await (await connect())();
    for (const stream of ["r", "r2", "r/child", "r%2Fx", "r/child/below"]) {
      // A child's stream begins only after its parent has opened it.
      const key = stream === "r/child" ? "below" : "child";
      await log.append(commit(stream, 1, { changes: [["open", key, "child", "thing"]] }), NO_BLOBS);
    }

    expect((await everything(log, "r")).map(({ stream }) => stream)).toEqual(["r", "r/child", "r/child/below"]);
  });

  it("takes any name for a stream, and keeps alike names apart", async () => {
    const log = await (await connect())();
    const names = ["$all", "$$r", "a b", "A B", "é", "e\u0301", "x'; --", "%_", "日".repeat(200), `r/${noise(6000)}`];
    for (const stream of names) await log.append(commit(stream, 1), NO_BLOBS);

    expect((await everything(log)).map(({ stream }) => stream)).toEqual(names);
    for (const stream of names) expect(await log.read(stream, 0)).toMatchObject([{ stream }]);
  });

  it("takes a commit and a blob of several megabytes", async () => {
    const log = await (await connect())();
    const events = Array.from({ length: 2000 }, () => ({ type: "t.x", data: { text: noise(1500) } }));
    const [large, blob] = [commit("r", 2000, { events }), JSON.stringify("😀".repeat(1_500_000))];

    await log.append(large, new Map([["h", blob]]));
    await log.append(commit("r", 2001), NO_BLOBS);

    expect(await everything(log)).toMatchObject([large, { version: 2001 }]);
    expect(await log.read("r", 2000)).toMatchObject([{ version: 2001 }]);
    expect((await log.blob("r", "h")) === blob).toBe(true);
  });

  it("keeps blobs by root", async () => {
    const log = await (await connect())();
    await log.append(commit("r", 1), new Map([["h", '"large"']]));
    await log.append(commit("r/child", 1), new Map([["h", '"large"']]));

    expect(await log.blob("r", "h")).toBe('"large"');
    expect(await log.blob("other", "h")).toBeUndefined();
  });

  it("erases a tree but for its tombstone, for a reader that had read it too, and leaves its neighbours", async () => {
    const open = await connect();
    const [mine, theirs] = [await open(), await open()];
    const long = "日".repeat(250);
    for (const root of ["r2", "r", long]) await plant(mine, root, "private");

    const neighbour = await everything(theirs, "r2");
    expect(await everything(theirs, "r")).toHaveLength(3);
    await mine.erase([tombstone("r"), tombstone(long)]);

    const left = await theirs.read("r", 0);
    expect(left).toMatchObject([{ version: 3, kind: "thing", events: [{ type: "actor.erased", data: {} }] }]);
    expect(await everything(theirs, "r")).toEqual(left);
    expect(await everything(theirs)).toEqual([...neighbour, ...left, ...(await theirs.read(long, 2))]);
    expect(await theirs.read("r/child", 0)).toEqual([]);

    const blobs = await Promise.all(["r", long, "r2"].map((root) => theirs.blob(root, "h")));
    expect(blobs).toEqual([undefined, undefined, '"private"']);
  });

  it.each([
    ["a new start", commit("r", 1)],
    ["a stale writer", commit("r", 3)],
    ["a stale child", commit("r/child", 2)],
    ["a late child", commit("r/late", 1)],
  ])("refuses %s in an erased tree, and keeps nothing of it", async (_name, late) => {
    const open = await connect();
    const [mine, theirs] = [await open(), await open()];
    await plant(theirs, "r", "private");
    await mine.erase([tombstone("r")]);

    const [refused, other] = [theirs.append(late, new Map([["late", "1"]])), theirs.append(commit("b", 1), NO_BLOBS)];

    await expect(refused).rejects.toThrow(/"r" was forgotten/);
    await expect(theirs.append(commit("r", 4), NO_BLOBS)).rejects.toBeInstanceOf(Erased);
    expect((await other).ok).toBe(true);
    expect((await everything(mine)).map(({ stream }) => stream)).toEqual(["r", "b"]);
    expect(await mine.blob("r", "late")).toBeUndefined();
  });

  it("keeps a root's first tombstone, buries an empty root too, and tells watchers", async () => {
    const open = await connect();
    const [mine, theirs] = [await open(), await open()];
    const [first, listener] = [tombstone("r"), vi.fn()];
    theirs.watch(listener);

    await mine.erase([first]);
    await theirs.erase([tombstone("r")]);

    expect(await everything(mine)).toMatchObject([{ id: first.id, version: 1 }]);
    await vi.waitFor(() => expect(listener.mock.calls).toMatchObject([[{ stream: "r", erases: true }]]), 30_000);
  });

  it("tells a watcher of its own commits and of others', in order", async () => {
    const open = await connect();
    const [mine, theirs] = [await open(), await open()];

    const listener = vi.fn();
    mine.watch(listener);
    await mine.append(commit("a", 1, { wake: 0, owner: "h" }), NO_BLOBS);
    await theirs.append(commit("a", 2), NO_BLOBS);

    await vi.waitFor(() => expect(listener).toHaveBeenCalledTimes(2), 30_000);
    const [first, second] = await mine.read("a", 0);
    expect(listener.mock.calls.flat()).toEqual([
      { position: first.position, stream: "a", version: 1, kind: "thing", owner: "h", idle: false },
      { position: second.position, stream: "a", version: 2, kind: "thing", idle: true },
    ]);
  });
}
