import { expect, it, onTestFinished } from "vitest";
import type { TableShape, ViewSchema, Views } from "../../../infra/views/port.ts";
import { LIMITS } from "../../../services/analytics/sql.ts";
import { draftOf } from "../../../services/projections/drafts.ts";

const table: TableShape<{ id: string; group: string | null; rank: number; data: unknown }> = {
  name: "things",
  columns: { group: "text", rank: "integer", data: "json" },
  indexes: [["group", "rank"]],
};
export const schema: ViewSchema = { name: "test", tables: [table], gatherings: [] };

const rows = [
  { id: "a", group: "x'; DROP TABLE things; --", rank: 3, data: { list: [1, "two", null] } },
  { id: "b", group: null, rank: 1, data: "123" },
  { id: "c", group: null, rank: 2, data: null },
];
const puts = rows.map((row) => ({ table, row }));

type Connect = () => Views | Promise<Views>;

/** `store` makes a fresh, empty store, and gives a function that opens one more connection to it. */
export function viewsContract(store: () => Promise<Connect>) {
  async function open(connect?: Connect, source = "log 1") {
    const views = await (connect ?? (await store()))();
    onTestFinished(() => views.close());
    await views.prepare(schema, source);
    return views;
  }

  it("select rows as they were put, by value, bound, order and limit", async () => {
    const views = await open();
    await views.write(schema, "", "1", puts);

    expect(await views.select(table, { orderBy: "id" })).toEqual(rows);
    expect(await views.select(table, { where: { group: rows[0].group } })).toEqual([rows[0]]);
    expect(await views.select(table, { where: { group: null, rank: { atMost: 1 } } })).toEqual([rows[1]]);
    expect(await views.select(table, { orderBy: "rank", descending: true, limit: 2 })).toEqual([rows[0], rows[2]]);
  });

  it("replace a row that has the same id", async () => {
    const views = await open();
    await views.write(schema, "", "1", puts);
    await views.write(schema, "1", "2", [{ table, row: { ...rows[0], rank: 9 } }]);

    expect(await views.select(table, { where: { id: "a" } })).toEqual([{ ...rows[0], rank: 9 }]);
  });

  it("select by range, by part of a text, and after a row", async () => {
    const views = await open();
    await views.write(schema, "", "1", [...puts, { table, row: { ...rows[2], id: "d" } }]);
    const ids = async (query: Parameters<typeof views.select<(typeof rows)[number]>>[1]) =>
      (await views.select(table as never, query)).map(({ id }) => id);

    expect(await ids({ where: { rank: { atLeast: 2, atMost: 2 } }, orderBy: "id" })).toEqual(["c", "d"]);
    expect(await ids({ where: { group: { contains: "drop Table" } } })).toEqual(["a"]);
    expect(await ids({ where: { group: { contains: "%" } } })).toEqual([]);
    expect(await ids({ orderBy: "rank", thenBy: "id", after: rows[2] })).toEqual(["d", "a"]);
    expect(await ids({ orderBy: "rank", thenBy: "id", descending: true, after: rows[0] })).toEqual(["d", "c", "b"]);
  });

  it("remove rows by any column before they put, and only with the checkpoint", async () => {
    const views = await open();
    await views.write(schema, "", "1", puts);
    const removals = [
      { table, column: "group", value: String(rows[0].group) },
      { table, column: "id", value: "b" },
    ];

    await views.write(schema, "0", "2", [], removals);
    expect(await views.select(table, {})).toHaveLength(3);

    await views.write(schema, "1", "2", [{ table, row: { ...rows[0], id: "z" } }], removals);
    expect((await views.select(table, { orderBy: "id" })).map(({ id }) => id)).toEqual(["c", "z"]);
  });

  it("take a draft's tables only once it has come as far, under another connection's reads", async () => {
    const connect = await store();
    const [views, reader] = [await open(connect), await open(connect)];
    await views.write(schema, "", "2", puts);

    for (const row of [rows[1], rows[2]]) {
      const draft = draftOf(schema);
      await views.prepare(draft, "log 1");
      await views.write(draft, "", "1", [{ table: draft.tables[0], row }]);
      expect(await views.replace(schema, draft)).toBe(false);
      expect(await reader.select(table, {})).not.toEqual([row]);

      await views.write(draft, "1", "3", []);
      expect(await views.replace(schema, draft)).toBe(true);
      expect([await reader.checkpoint(schema), await reader.select(table, {})]).toEqual(["3", [row]]);
      await expect(views.replace(schema, draft)).rejects.toThrow();
    }
    expect(await reader.stored()).toEqual([schema]);
  });

  it("are made again in another shape, and dropped by one who knows only their name", async () => {
    const connect = await store();
    const views = await open(connect);
    await views.write(schema, "", "1", puts);

    const other = { ...table, name: "others" };
    await views.prepare({ ...schema, tables: [other] }, "log 1");
    expect(await views.checkpoint(schema)).toBe("");
    await expect(views.select(table, {})).rejects.toThrow(/things/);

    await views.drop({ name: schema.name, tables: [], gatherings: [] });
    expect(await views.stored()).toEqual([]);
    await expect(views.select(other, {})).rejects.toThrow(/others/);
  });

  it("answer a query, with its values kept as values", async () => {
    const views = await open();
    await views.write(schema, "", "1", puts);
    const text = 'SELECT id, rank + $2 AS more, data, 9007199254740993 AS vast FROM things WHERE "group" = $1;';

    expect(await views.query(text, [rows[0].group, 1], LIMITS)).toEqual({
      columns: ["id", "more", "data", "vast"],
      rows: [["a", 4, '{"list":[1,"two",null]}', "9007199254740993"]],
    });
  });

  it.each([
    "DELETE FROM things RETURNING id",
    "WITH doomed AS (SELECT 1) DELETE FROM things RETURNING id",
    "WITH gone AS (DELETE FROM things RETURNING id) SELECT * FROM gone",
    "SELECT 1; DELETE FROM things",
    "SELECT * INTO copied FROM things",
    "ATTACH ':memory:' AS other",
    "SELECT load_extension('absent')",
  ])("refuse the query %s", async (text) => {
    const views = await open();
    await views.write(schema, "", "1", puts);

    await expect(views.query(text, [], LIMITS)).rejects.toMatchObject({ code: "invalid" });
    expect(await views.select(table, {})).toHaveLength(3);
  });

  it("end a query at each of its limits", async () => {
    const views = await open();
    const endless = "WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up)";
    const query = (text: string, limits: object) => views.query(`${endless} ${text}`, [], { ...LIMITS, ...limits });

    expect((await query("SELECT n FROM up LIMIT 5", { rows: 5 })).rows).toHaveLength(5);
    await expect(query("SELECT n FROM up", { rows: 5 })).rejects.toThrow(/more than 5 rows/);
    await expect(query(`SELECT '${"x".repeat(999)}' FROM up`, { bytes: 2 ** 20 })).rejects.toThrow(/more than 1 MiB/);
    await expect(query("SELECT count(*) FROM up", { milliseconds: 200 })).rejects.toThrow(/more than 200ms/);
  });

  it("write nothing for a writer whose checkpoint has been moved", async () => {
    const connect = await store();
    const [first, second] = [await open(connect), await open(connect)];

    expect(await first.write(schema, "", "1", puts.slice(0, 1))).toBe(true);
    expect(await second.write(schema, "", "2", puts)).toBe(false);
    expect(await second.checkpoint(schema)).toBe("1");
    expect(await second.select(table, {})).toHaveLength(1);
  });

  it("are kept for the same source, and start again for another or on a reset", async () => {
    const connect = await store();
    const first = await open(connect);
    await first.write(schema, "", "1", puts);
    expect(await (await open(connect)).select(table, {})).toHaveLength(3);

    const other = await open(connect, "log 2");
    expect([await other.checkpoint(schema), await other.select(table, {})]).toEqual(["", []]);

    await expect(first.write(schema, "", "1", puts)).rejects.toThrow(/another version/);
    await other.write(schema, "", "1", puts);
    await other.reset(schema);
    expect([await other.checkpoint(schema), await other.select(table, {})]).toEqual(["", []]);
  });
}
