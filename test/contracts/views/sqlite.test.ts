import { writeFileSync } from "node:fs";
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

it("makes a damaged SQLite views file again", async () => {
  const file = join(folder(), "views.db");
  writeFileSync(file, "not a database ".repeat(100));

  const views = openSqliteViews(file);
  await views.prepare(schema, "log");

  expect(await views.checkpoint(schema)).toBe("");
  await views.close();
});
