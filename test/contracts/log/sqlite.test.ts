import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { openSqliteLog } from "../../../infra/log/sqlite.ts";
import { openDatabase } from "../../../infra/sqlite/database.ts";
import { folder } from "../../support/folder.ts";
import { commit, logContract, NO_BLOBS } from "./contract.ts";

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

  it("is refused when a newer Troupe wrote it", () => {
    const file = join(folder(), "log.db");
    openDatabase(file, "FULL").exec("PRAGMA user_version = 99").close();

    expect(() => openSqliteLog(file)).toThrow(/newer Troupe/);
  });
});
