import { expect, it, onTestFinished } from "vitest";
import type { TableShape, ViewSchema, Views } from "../../../infra/views/port.ts";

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
