// The SQL that stores and finds a projection's rows in PostgreSQL.
import { jsonOf, literal, storedJson, storedText, textOf } from "../postgres/text.ts";
import type { Put, Query, Removal, Row, TableShape, Test } from "./port.ts";
import { type ColumnType, columnsOf, indexed, typeOf } from "./postgres-tables.ts";

/** Clauses of a WITH that replace rows, if its clause `gate` gives any. They see the tables as they were before. */
export function replacements(puts: Put[], gate: string): string[] {
  const tables = new Map<string, { table: TableShape; rows: Map<string, Row> }>();

  for (const { table, row } of puts) {
    const group = tables.get(table.name) ?? { table, rows: new Map<string, Row>() };
    tables.set(table.name, group);
    group.rows.set(row.id, row);
  }
  return [...tables.values()].flatMap(({ table, rows }, index) => replace(table, [...rows.values()], gate, index));
}

/** The same for rows that go. They do not see what `replacements` puts. */
export function deletions(removals: Removal[], gate: string): string[] {
  const groups = new Map<string, Removal & { values: string[] }>();

  for (const removal of removals) {
    const key = `${removal.table.name} ${removal.column}`;
    const group = groups.get(key) ?? { ...removal, values: [] };
    groups.set(key, group);
    group.values.push(storedText(removal.value));
  }

  return [...groups.values()].map(({ table, column, values }, index) => {
    const list = `json_array_elements_text(${literal(JSON.stringify(values))}) AS gone`;
    const among = (key: (text: string) => string): string =>
      `${key(`"${column}"`)} = ANY (ARRAY(SELECT ${key("gone")} FROM ${list}))`;
    const tests = [among((text) => indexed(text, "text")), among(String), `EXISTS (SELECT FROM ${gate})`];

    return `gone_${index} AS (DELETE FROM troupe."${table.name}" WHERE ${tests.join(" AND ")})`;
  });
}

function replace(table: TableShape, rows: Row[], gate: string, index: number): string[] {
  const columns = columnsOf(table);
  const records = rows.map((row) =>
    Object.fromEntries(columns.map(([column, type]) => [column, stored(Reflect.get(row, column), type)])),
  );

  const fields = columns.map(
    ([column, type]) => `"${column}" ${type === "text" || type === "json" ? "text" : "numeric"}`,
  );
  const values = columns.map(([column, type]) => `"${column}"${type === "json" ? "::json" : ""}`);
  const given = `json_to_recordset(${literal(JSON.stringify(records))}) AS given (${fields.join(", ")})`;

  return [
    `given_${index} AS (SELECT * FROM ${given} WHERE EXISTS (SELECT FROM ${gate}))`,
    `old_${index} AS (DELETE FROM troupe."${table.name}" WHERE id = ANY (ARRAY(SELECT id FROM given_${index})))`,
    `new_${index} AS (INSERT INTO troupe."${table.name}" SELECT ${values.join(", ")} FROM given_${index})`,
  ];
}

export function selection(
  table: TableShape,
  query: Query<Record<string, unknown>>,
): { text: string; values: unknown[] } {
  const values: unknown[] = [];
  const bind = (value: unknown): string => `$${values.push(typeof value === "string" ? storedText(value) : value)}`;

  const tests = Object.entries(query.where ?? {}).map(([column, test]) => condition(table, column, test, bind));
  const choices = Object.entries(query.either ?? {}).map(([column, test]) => condition(table, column, test, bind));
  if (choices.length > 0) tests.push(`(${choices.join(" OR ")})`);
  if (query.after) tests.push(following(table, query, bind));

  const where = tests.length > 0 ? ` WHERE ${tests.join(" AND ")}` : "";
  const limit = query.limit === undefined || query.limit < 0 ? "" : ` LIMIT ${bind(Math.trunc(query.limit))}`;

  return { text: `SELECT * FROM troupe."${table.name}"${where}${order(table, query)}${limit}`, values };
}

export function rowOf(table: TableShape, found: Record<string, unknown>): Row {
  const row: Record<string, unknown> & Row = { id: "" };

  for (const [column, type] of columnsOf(table)) {
    const value = found[column];
    row[column] = typeof value !== "string" ? value : type === "json" ? jsonOf(value) : textOf(value);
  }
  return row;
}

function stored(value: unknown, type: ColumnType): unknown {
  if (value === undefined || value === null) return null;
  if (type === "json") return storedJson(value);
  return type === "text" ? storedText(String(value)) : value;
}

function condition(table: TableShape, column: string, test: unknown, bind: (value: unknown) => string): string {
  const type = typeOf(table, column);
  const [name, key] = [`"${column}"`, indexed(`"${column}"`, type)];

  if (test === undefined || test === null) return `${key} IS NULL`;
  if (typeof test === "object") return bounds(name, test, bind);

  const value = bind(test);
  if (type === "json") return `${name}::text = ${value}`;
  return key === name || column === "id"
    ? `${name} = ${value}`
    : `${key} = ${indexed(value, type)} AND ${name} = ${value}`;
}

function bounds(column: string, { atLeast, atMost, contains, isSet }: Test, bind: (value: unknown) => string): string {
  return [
    "true",
    ...(isSet ? [`${column} IS NOT NULL`] : []),
    ...(atLeast === undefined ? [] : [`${column} >= ${bind(atLeast)}`]),
    ...(atMost === undefined ? [] : [`${column} <= ${bind(atMost)}`]),
    ...(contains === undefined ? [] : [`strpos(lower(${column}), lower(${bind(contains)} COLLATE "C")) > 0`]),
  ].join(" AND ");
}

/** The first test is the one that an index can serve, and the second is exact. */
function following(table: TableShape, query: Query<Record<string, unknown>>, bind: (value: unknown) => string): string {
  const { orderBy, thenBy, after = {}, descending } = query;
  const keys = [orderBy, thenBy].filter((column) => column !== undefined);
  const [columns, values] = [keys.map((key) => `"${key}"`), keys.map((key) => bind(after[key]))];

  const shortened = (row: string[]): string[] => row.map((each, at) => indexed(each, typeOf(table, keys[at] ?? "")));
  const sign = descending ? "<" : ">";
  return `(${shortened(columns)}) ${sign}= (${shortened(values)}) AND (${columns}) ${sign} (${values})`;
}

/** PostgreSQL takes an index's order only if the columns that must be null are named first. */
function order(table: TableShape, { where = {}, orderBy, thenBy, descending }: Query<Record<string, unknown>>): string {
  if (orderBy === undefined) return "";

  const nulls = Object.keys(where).filter((column) => where[column] === null && typeOf(table, column) !== "json");
  const keys = [...nulls, orderBy, thenBy ?? orderBy].map((column) => indexed(`"${column}"`, typeOf(table, column)));
  const direction = descending ? "DESC NULLS LAST" : "ASC NULLS FIRST";

  return ` ORDER BY ${[...new Set([...keys, `"${thenBy ?? orderBy}"`])].map((key) => `${key} ${direction}`).join(", ")}`;
}
