import { existsSync, linkSync, mkdirSync, renameSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { eventually } from "../support/eventually.ts";
import { folder } from "../support/folder.ts";
import { database, shopFile } from "./toolset.ts";

const ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";

async function shop(settings: object = {}) {
  const dir = folder();
  const file = shopFile(dir);
  const count = () => file.prepare("SELECT count(*) FROM orders").pluck().get();

  return { dir, file, count, db: await database({ url: "shop.db", ...settings }, dir) };
}

describe("a SQLite file as tools", () => {
  it("describes its tables", async () => {
    const { db } = await shop();

    expect(await db.call("describe")).toEqual({ tables: [{ name: "orders", kind: "table" }] });
    expect((await db.call("describe", { table: "orders" })).parts).toContainEqual({
      kind: "column",
      name: "cents",
      definition: "INTEGER",
    });
  });

  it("gives values without loss, and keeps a parameter a value", async () => {
    const { db } = await shop();
    const text = "'; DROP TABLE orders; --\0é";

    expect(await db.query("SELECT 9007199254740993 AS a, x'00ff' AS b, 1e999 AS c, $1 AS d, 1.5 AS d", text)).toEqual({
      rows: [{ a: "9007199254740993", b: "\\x00ff", c: "Infinity", d: text, d_2: 1.5 }],
    });
  });

  it("only reads by default", async () => {
    const { db, dir, count } = await shop();
    const other = join(dir, "other.db");

    expect(db.names).toEqual(["describe", "query"]);
    await Promise.all([
      expect(db.query("DELETE FROM orders RETURNING id")).rejects.toThrow(/only a statement that reads/),
      expect(db.query("SELECT 1; DELETE FROM orders")).rejects.toThrow(/more than one statement/),
      expect(db.query("ATTACH $1 AS other", other)).rejects.toThrow(/only a statement that reads/),
      expect(db.query("VACUUM INTO $1", other)).rejects.toThrow(/only a statement that reads/),
    ]);
    expect([count(), existsSync(other)]).toEqual([3, false]);
  });

  it("cuts endless rows and a huge value, and ends a query that hoards memory", async () => {
    const { db } = await shop({ limits: { rows: 2 } });

    expect(await db.query(`${ENDLESS} SELECT i FROM n`)).toEqual({
      rows: [{ i: 1 }, { i: 2 }],
      note: expect.stringMatching(/Cut after 2 of the rows. There are more/),
    });
    expect(await db.query("SELECT zeroblob(20000000)")).toEqual({
      rows: [],
      note: expect.stringMatching(/100000 bytes/),
    });

    const hoard = `${ENDLESS} SELECT length(group_concat(printf('%.*c', 100000, 'x'))) FROM n`;
    await expect(db.query(hoard)).rejects.toThrow(/more than 512 MiB/);
  });

  it("commits a write whole or not at all", async () => {
    const { db, count } = await shop({ writes: true, limits: { rows: 1 } });

    await Promise.all([
      expect(db.execute("INSERT OR FAIL INTO orders VALUES (7, 'cy', 1), (1, 'cy', 1)")).rejects.toThrow(/UNIQUE/),
      expect(db.execute("ATTACH 'shop.db' AS other")).rejects.toThrow(/ATTACH and its kin/),
      expect(db.execute("DELETE FROM orders\0 WHERE id = 1")).rejects.toThrow(/NUL/),
    ]);
    expect(await db.execute("DELETE FROM orders WHERE customer = $1 RETURNING customer", "ana")).toEqual({
      changed: 2,
      rows: [{ customer: "ana" }],
      note: expect.stringMatching(/made in full/),
    });
    expect(count()).toBe(1);
  });

  it("undoes a write that is cancelled half way, so that reads go on", async () => {
    const { db, dir } = await shop({ writes: true });
    const write = db.begin("execute", {
      sql: `${ENDLESS} INSERT INTO orders SELECT i + 9, hex(zeroblob(200)), 1 FROM n`,
    });

    await eventually(() => expect(statSync(join(dir, "shop.db")).size).toBeGreaterThan(1_000_000));
    expect(await write.stop()).toMatchObject({ code: "cancelled" });
    expect(await db.query("SELECT count(*) AS n FROM orders")).toEqual({ rows: [{ n: 3 }] });
  });

  it("makes no file, and shows no mistyped address", async () => {
    const dir = folder();

    await expect(database({ url: "nope.db" }, dir)).rejects.toThrow(`There is no file at ${join(dir, "nope.db")}`);
    await expect(database({ url: "mysql://me:hunter2@127.0.0.1/shop" }, dir)).rejects.toThrow(/no file at that path/);
    expect(existsSync(join(dir, "nope.db"))).toBe(false);
  });

  it("refuses the project's own stores by any path, even once it is open", async () => {
    const { db, dir } = await shop();
    const store = join(dir, ".troupe/log.db");

    mkdirSync(join(dir, ".troupe"));
    renameSync(join(dir, "shop.db"), store);
    symlinkSync(store, join(dir, "shop.db"));
    linkSync(store, join(dir, "hard.db"));

    await expect(db.query("SELECT 1")).rejects.toThrow(/own stores/);
    for (const url of [".troupe/log.db", "hard.db"]) await expect(database({ url }, dir)).rejects.toThrow(/own stores/);
  });
});
