import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { openSqliteViews } from "../../../infra/views/sqlite.ts";
import { folder } from "../../support/folder.ts";
import { schema, viewsContract } from "./contract.ts";

describe("the SQLite views", () => {
  viewsContract(async () => {
    const file = join(folder(), "views.db");
    return () => openSqliteViews(file);
  });
});

it("purges the copies that SQLite leaves behind as it moves rows between pages", async () => {
  const file = join(folder(), "views.db");
  const [table] = schema.tables;
  const views = openSqliteViews(file);
  await views.prepare(schema, "log");

  const rowOf = (n: number) => ({ id: `r${n}`, group: `${(n * 7919) % 3000} ${n % 2 ? "SECRET" : "plain"}` });
  const puts = Array.from({ length: 3000 }, (_, n) => ({ table, row: rowOf(n) }));
  const removals = puts.filter((_, n) => n % 2).map(({ row }) => ({ table, column: "id", value: row.id }));
  await views.write(schema, "", "1", puts);
  await views.write(schema, "1", "2", [], removals);

  await views.purge({ patience: 0, mostBytes: 0 });
  expect(readFileSync(file).includes("SECRET")).toBe(true);

  await views.purge({ patience: 0, mostBytes: 2 ** 30 });
  expect(readFileSync(file).includes("SECRET")).toBe(false);
  await views.close();
});

it("makes a damaged SQLite views file again", async () => {
  const file = join(folder(), "views.db");
  writeFileSync(file, "not a database ".repeat(100));

  const views = openSqliteViews(file);
  await views.prepare(schema, "log");

  expect(await views.checkpoint(schema)).toBe("");
  await views.close();
});
