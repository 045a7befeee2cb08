import { randomBytes } from "node:crypto";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import type { TableShape, ViewSchema } from "../../../infra/views/port.ts";
import { openPostgresViews } from "../../../infra/views/postgres.ts";
import { openSqliteViews } from "../../../infra/views/sqlite.ts";
import { CORE } from "../../../services/projections/core.ts";
import { MESSAGES } from "../../../services/projections/messages.ts";
import { RUNS } from "../../../services/projections/runs.ts";
import { folder } from "../../support/folder.ts";
import { hasPostgres, type PostgresServer, sql, startPostgres } from "../../support/servers/postgres.ts";
import { viewsContract } from "./contract.ts";

const table: TableShape<{ id: string; name: string | null; rank: number; share: number; data: unknown }> = {
  name: "things",
  columns: { name: "text", rank: "integer", share: "real", data: "json" },
  indexes: [["name", "rank"]],
};
const schema: ViewSchema = { name: "test", tables: [table], gatherings: [] };

const thing = (id: string, fields = {}) => ({ id, name: id, rank: 1, share: 0.1, data: { [id]: id }, ...fields });
const put = (row: { id: string }) => ({ table, row });
const message = (version: number, text: string) => ({
  table: MESSAGES,
  row: { id: `m${version}`, run: "r", version, message: { role: "user", text } },
});

async function open(url: string, prepared = schema, source = "log 1") {
  const views = await openPostgresViews(url);
  onTestFinished(() => views.close());
  await views.prepare(prepared, source);
  return views;
}

describe.skipIf(!hasPostgres)("the PostgreSQL views (needs PostgreSQL)", () => {
  let server: PostgresServer;
  let url: string;

  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server?.close());
  beforeEach(async () => {
    await server.start();
    url = await server.createDatabase();
  });

  viewsContract(async () => () => openPostgresViews(url));

  it("store, find and replace any text, of any length", async () => {
    const views = await open(url);
    const long = randomBytes(5000).toString("hex");
    const texts = ["\0", "\ud800", "\udc00😀", "\uffff0000", "\\u0000", "\\\0", "$$'\\", `${long}a`, `${long}b`];

    await views.write(
      schema,
      "",
      "1",
      texts.map((text) => put(thing(text, { rank: 0 }))),
    );
    await views.write(
      schema,
      "1",
      "2",
      texts.map((text) => put(thing(text))),
    );

    for (const text of texts) {
      expect(await views.select(table, { where: { id: text } })).toEqual([thing(text)]);
      expect(await views.select(table, { where: { name: text } })).toEqual([thing(text)]);
    }
  });

  it("take any number, keep the last of a row that is put twice, and sort as SQLite does", async () => {
    const views = await open(url);
    const rows = [thing("n", { name: null, rank: 1.5 }), thing("B", { rank: 1e30 }), thing("a", { share: 1 / 3e9 })];

    await views.write(schema, "", "1", [thing("a"), ...rows].map(put));

    expect(await views.select(table, { orderBy: "name" })).toEqual(rows);
    expect(await views.select(table, { orderBy: "name", descending: true })).toEqual(rows.toReversed());
  });

  it("are made once by eight at the same time, and let one of their writes win", async () => {
    const all = await Promise.all(Array.from({ length: 8 }, () => open(url)));

    const results = await Promise.all(
      all.map((views, rank) => views.write(schema, "", "1", [put(thing("a", { rank }))])),
    );

    expect(results.filter(Boolean)).toHaveLength(1);
    expect(await all[0].select(table, {})).toEqual([thing("a", { rank: results.indexOf(true) })]);
  });

  it("show any SQL tool the same agent_runs as SQLite, after they are made again too", async () => {
    const file = join(folder(), "views.db");
    const local = openSqliteViews(file);
    await local.prepare(CORE, "log");
    await local.close();
    const sqlite = new Sqlite(file);
    onTestFinished(() => void sqlite.close());

    await open(url, CORE, "an older one");
    const runs = ["r", "silent"].map((id) => ({ table: RUNS, row: { id } }));
    await (await open(url, CORE)).write(CORE, "", "1", [...runs, message(10, "nul \0"), message(9, "first")]);

    const rows = await sql(url, "SELECT * FROM agent_runs ORDER BY id");
    expect(Object.keys(rows[0])).toEqual(
      sqlite
        .prepare("SELECT * FROM agent_runs")
        .columns()
        .map(({ name }) => name),
    );
    expect(rows).toMatchObject([{ conversation: [{ text: "first" }, {}] }, { conversation: [] }]);
    expect(await sql(url, "SELECT conversation::jsonb -> 1 ->> 'text' FROM agent_runs")).toHaveLength(2);
  });

  it("leave somebody else's agent_runs alone", async () => {
    await sql(url, "CREATE VIEW agent_runs AS SELECT 'mine' AS whose");
    for (const source of ["log 1", "log 2"]) await open(url, CORE, source);

    expect(await sql(url, "SELECT * FROM agent_runs")).toEqual([{ whose: "mine" }]);
    expect(await sql(url, "SELECT * FROM troupe.agent_runs")).toEqual([]);
  });

  it("do not drop a user's view that stands on them", async () => {
    await open(url, CORE);
    await sql(url, "CREATE VIEW costs AS SELECT cost FROM agent_runs");

    await expect(open(url, CORE, "log 2")).rejects.toThrow(/Drop your own views/);
  });

  it("need no right outside their schema", async () => {
    await sql(url, "CREATE ROLE guest LOGIN PASSWORD 'x'; CREATE SCHEMA troupe AUTHORIZATION guest");
    await sql(url, "REVOKE ALL ON SCHEMA public FROM PUBLIC");
    const address = Object.assign(new URL(url), { username: "guest", password: "x" }).href;
    for (const source of ["log 1", "log 2"]) await open(address, CORE, source);

    expect(await sql(address, "SELECT * FROM troupe.agent_runs")).toEqual([]);
  });

  it("tell a writer that another version has changed their columns", async () => {
    const old = await open(url);
    await open(url, { ...schema, tables: [{ name: table.name, columns: {}, indexes: [] }] }, "log 2");

    await expect(old.write(schema, "", "1", [put(thing("a"))])).rejects.toThrow(/another version/);
  });

  it("refuse a table that would replace one of the log's", async () => {
    await expect(open(url, { ...schema, tables: [{ ...table, name: "commits" }] })).rejects.toThrow(/Rename it/);
  });

  it("are refused when a newer Troupe made them", async () => {
    await open(url);
    await sql(url, "UPDATE troupe.formats SET format = 99");

    await expect(openPostgresViews(url)).rejects.toThrow(/newer Troupe/);
  });

  it("are unavailable while the server is away, and work at the next call", async () => {
    const views = await open(url);

    await server.stop();
    await expect(views.checkpoint(schema)).rejects.toMatchObject({ code: "unavailable" });
    await expect(views.write(schema, "", "1", [])).rejects.toMatchObject({ code: "unavailable" });

    await server.start();
    expect(await views.write(schema, "", "1", [put(thing("a"))])).toBe(true);
  });
});
