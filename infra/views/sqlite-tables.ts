// The SQL that makes, drops and replaces a projection's tables in SQLite.
import { randomBytes } from "node:crypto";
import type { Gathering, TableShape, ViewSchema } from "./port.ts";

const TYPES = { text: "TEXT", json: "TEXT", integer: "INTEGER", real: "REAL" };

export function dropAll({ tables, gatherings }: ViewSchema): string {
  return [
    ...gatherings.map(({ name }) => `DROP VIEW IF EXISTS "${name}";`),
    ...tables.map(({ name }) => `DROP TABLE IF EXISTS "${name}";`),
  ].join("");
}

export function remake(schema: ViewSchema): string {
  return [dropAll(schema), ...schema.tables.map(createTable), ...schema.gatherings.map(createView)].join("");
}

export function swap(schema: ViewSchema, draft: ViewSchema): string {
  const renames = schema.tables.map(({ name }, at) => `ALTER TABLE "${draft.tables[at]?.name}" RENAME TO "${name}";`);
  return [dropAll(schema), ...renames, ...schema.gatherings.map(createView)].join("");
}

/** An index keeps its name when its table is renamed, so each has a name that no later one will want. */
function createTable({ name, columns, indexes }: TableShape): string {
  const fields = Object.entries<keyof typeof TYPES>(columns).map(([column, type]) => `"${column}" ${TYPES[type]}`);
  const createIndex = (index: string[]): string =>
    `CREATE INDEX "by_${index.join("_")}_${randomBytes(6).toString("hex")}" ON "${name}" ("${index.join('", "')}");`;

  return `CREATE TABLE "${name}" (${["id TEXT PRIMARY KEY", ...fields].join(", ")}); ${indexes.map(createIndex).join("")}`;
}

function createView({ name, table, column, from }: Gathering): string {
  const items = `SELECT "${from.value}" AS item FROM "${from.table}" WHERE "${from.by}" = base.id ORDER BY "${from.order}"`;
  const gathered = `SELECT json_group_array(json(item)) FROM (${items})`;

  return `CREATE VIEW "${name}" AS SELECT base.*, (${gathered}) AS "${column}" FROM "${table}" AS base;`;
}
