import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { hash } from "../../../events/hash.ts";
import { openSqliteLog } from "../../../infra/log/sqlite/log.ts";
import { STEPS } from "../../../infra/log/sqlite/schema.ts";
import { openDatabase } from "../../../infra/sqlite/database.ts";
import { upgrade } from "../../../infra/sqlite/format.ts";
import { folder } from "../../support/folder.ts";
import { filesHolding } from "../../support/traces.ts";
import { commit, everything, logContract, NO_BLOBS, plant, tombstone } from "./contract.ts";

describe("the SQLite log", () => {
  logContract(async () => {
    const file = join(folder(), "log.db");
    return () => openSqliteLog(file);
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

  it("holds no byte of an erased tree, though its rows were moved between pages and others have it open", async () => {
    const dir = folder();
    const [log, other] = [openSqliteLog(join(dir, "log.db")), openSqliteLog(join(dir, "log.db"))];
    onTestFinished(async () => void (await Promise.all([log.close(), other.close()])));

    const versions = Array<number>(40).fill(0);
    const appends = Array.from({ length: 4000 }, (_, index) => {
      const root = hash(`root ${index}`) % 40;
      const events = [{ type: "t.x", data: { text: `<mark ${root}>`.repeat(10 + (hash(`size ${index}`) % 150)) } }];
      return other.append(commit(`r${root}`, ++versions[root], { events }), NO_BLOBS);
    });
    await Promise.all(appends);

    for (let root = 0; root < 30; root++) {
      expect(filesHolding(dir, `<mark ${root}>`)).not.toEqual([]);
      await log.erase([tombstone(`r${root}`)]);
      expect(filesHolding(dir, `<mark ${root}>`)).toEqual([]);
    }
  });

  it("is upgraded from format 1, which a process of that format then refuses to open", async () => {
    const file = join(folder(), "log.db");
    const old = openDatabase(file, "FULL");
    onTestFinished(() => void old.close());
    upgrade(old, file, STEPS.slice(0, 1));
    const insert = old.prepare(`
      INSERT INTO commits (root, stream, version, kind, idle, body) VALUES (@root, @stream, 1, 'thing', 1, '{}')`);
    insert.run({ root: "old", stream: "old" });

    const log = openSqliteLog(file);
    onTestFinished(() => log.close());
    await plant(log, "r", "private");
    await log.erase([tombstone("r")]);
    insert.run({ root: "later", stream: "later" });

    expect(log.id).toBe(old.prepare("SELECT id FROM log").pluck().get());
    expect((await everything(log)).map(({ stream }) => stream)).toEqual(["old", "r", "later"]);
    expect(() => upgrade(old, file, STEPS.slice(0, 1))).toThrow(/newer Troupe \(format 3\)/);
  });

  it("keeps its format and its tables when an upgrade fails half way", () => {
    const file = join(folder(), "log.db");
    const database = openDatabase(file, "FULL");
    onTestFinished(() => void database.close());
    upgrade(database, file, STEPS.slice(0, 1));

    expect(() => upgrade(database, file, [...STEPS, () => database.exec("NOT SQL")])).toThrow(/syntax/);

    expect(database.pragma("user_version", { simple: true })).toBe(1);
    upgrade(database, file, STEPS);
    expect(database.pragma("user_version", { simple: true })).toBe(STEPS.length);
  });

  it("is refused when a newer Troupe wrote it", () => {
    const file = join(folder(), "log.db");
    openDatabase(file, "FULL").exec("PRAGMA user_version = 99").close();

    expect(() => openSqliteLog(file)).toThrow(/newer Troupe/);
  });
});
