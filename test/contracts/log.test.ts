import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import type { Commit, Logged } from "../../events/commit.ts";
import { type Log, START } from "../../infra/log/port.ts";
import { openSqliteLog } from "../../infra/log/sqlite.ts";
import { openDatabase } from "../../infra/sqlite/database.ts";
import { folder } from "../support/folder.ts";

const NO_BLOBS = new Map();

/** Each gives a function that opens another connection to one fresh store. */
const STORES: Record<string, () => () => Log> = {
  SQLite() {
    const file = join(folder(), "log.db");
    return () => openSqliteLog(file);
  },
};

function commit(stream: string, version: number, fields: Partial<Commit> = {}): Commit {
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

async function everything(log: Log, root?: string) {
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

describe.each(Object.entries(STORES))("the %s log", (_name, store) => {
  function connect() {
    const connection = store();
    return () => {
      const log = connection();
      onTestFinished(() => log.close());
      return log;
    };
  }

  it("gives back exactly what was appended, after a restart too", async () => {
    const open = connect();
    const first = open();
    const written = commit("a", 1, {
      events: [{ type: "t.x", data: { text: "nul \0, lone \ud800, 日本語", z: 1, a: 2 } }],
      wake: 0,
      owner: "h",
    });

    const appended = await first.append(written, NO_BLOBS);
    await first.close();

    const second = open();
    expect(second.id).toBe(first.id);
    expect(await second.read("a", 0)).toEqual([{ ...written, position: appended.ok && appended.position }]);
  });

  it("lets exactly one of several racing commits win", async () => {
    const open = connect();
    const logs = [open(), open()];

    const results = await Promise.all([...logs, ...logs].map((log) => log.append(commit("a", 1), NO_BLOBS)));

    expect(results.filter(({ ok }) => ok)).toHaveLength(1);
    expect(await logs[0].read("a", 0)).toHaveLength(1);
  });

  it("refuses a commit from behind the head, or beyond it", async () => {
    const log = connect()();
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
    const log = connect()();
    const first = commit("a", 1);

    const appended = await log.append(first, NO_BLOBS);
    await log.append(commit("a", 2), NO_BLOBS);

    expect(await log.append(first, NO_BLOBS)).toEqual(appended);
    expect(await log.read("a", 0)).toHaveLength(2);
  });

  it("reads everything in one order, across pages, with positions that sort as text", async () => {
    const log = connect()();
    const commits = Array.from({ length: 2500 }, (_, index) => commit(`s${index % 5}`, Math.floor(index / 5) + 1));
    await Promise.all(commits.map((one) => log.append(one, NO_BLOBS)));

    const all = await everything(log);
    const positions = all.map(({ position }) => position);

    expect(all.map(({ id }) => id)).toEqual(commits.map(({ id }) => id));
    expect((await log.readAll(positions[7], { isInclusive: true }))[0]).toEqual(all[7]);
    expect(positions).toEqual([...new Set(positions)].sort());
    expect((await log.read("s1", 498)).map(({ version }) => version)).toEqual([499, 500]);
  });

  it("reads one root with its children, and no neighbour with a similar name", async () => {
    const log = connect()();
    for (const stream of ["r", "r2", "r/child", "r%2Fx", "r/child/below"]) {
      await log.append(commit(stream, 1), NO_BLOBS);
    }

    expect((await everything(log, "r")).map(({ stream }) => stream)).toEqual(["r", "r/child", "r/child/below"]);
  });

  it("keeps blobs by root", async () => {
    const log = connect()();
    await log.append(commit("r", 1), new Map([["h", '"large"']]));
    await log.append(commit("r/child", 1), new Map([["h", '"large"']]));

    expect(await log.blob("r", "h")).toBe('"large"');
    expect(await log.blob("other", "h")).toBeUndefined();
  });

  it("tells a watcher of its own commits and of others', in order", async () => {
    const open = connect();
    const [mine, theirs] = [open(), open()];
    await theirs.append(commit("before", 1), NO_BLOBS);

    const listener = vi.fn();
    mine.watch(listener);
    await mine.append(commit("a", 1, { wake: 0 }), NO_BLOBS);
    await theirs.append(commit("a", 2), NO_BLOBS);

    await vi.waitFor(() => expect(listener).toHaveBeenCalledTimes(2), 30_000);
    expect(listener.mock.calls.flat()).toEqual([
      { stream: "a", version: 1, idle: false },
      { stream: "a", version: 2, idle: true },
    ]);
  });
});

describe("the SQLite log's file", () => {
  it("is synced in full on every commit", () => {
    const pragma = vi.spyOn(Sqlite.prototype, "pragma");
    const log = openSqliteLog(join(folder(), "log.db"));
    onTestFinished(() => log.close());
    const connection = pragma.mock.contexts[0] as Sqlite.Database;
    pragma.mockRestore();

    expect(connection.pragma("synchronous", { simple: true })).toBe(2);
  });

  it("is refused, and left as it is, when it is damaged", () => {
    const file = join(folder(), "log.db");
    writeFileSync(file, "not a database ".repeat(100));

    expect(() => openSqliteLog(file)).toThrow(/log\.db: it is damaged/);
    expect(readFileSync(file, "utf8")).toBe("not a database ".repeat(100));
  });

  it("keeps room on a full disk for a result, and for nothing that would start more work", async () => {
    const file = join(folder(), "log.db");
    let isFull = false;

    const stringify = JSON.stringify;
    const disk = vi.spyOn(JSON, "stringify").mockImplementation((value) => {
      if (isFull && existsSync(`${file}-reserve`)) throw new Sqlite.SqliteError("full", "SQLITE_FULL");
      return stringify(value);
    });
    onTestFinished(() => disk.mockRestore());

    const log = openSqliteLog(file);
    await log.append(commit("a", 1, { changes: [["start", "pay"]] }), NO_BLOBS);
    isFull = true;

    await expect(
      log.append(
        commit("a", 2, {
          changes: [
            ["close", "pay"],
            ["start", "next"],
          ],
        }),
        NO_BLOBS,
      ),
    ).rejects.toThrow(/disk is full/);
    expect((await log.append(commit("a", 2, { changes: [["close", "pay"]] }), NO_BLOBS)).ok).toBe(true);
    await log.close();
  });

  it("is refused when a newer Troupe wrote it", () => {
    const file = join(folder(), "log.db");
    openDatabase(file, "FULL").exec("PRAGMA user_version = 99").close();

    expect(() => openSqliteLog(file)).toThrow(/newer Troupe/);
  });
});
