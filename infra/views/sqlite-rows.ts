// The SQL that finds a projection's rows in SQLite.
import type { Query, Row, TableShape, Test } from "./port.ts";

type Bind = (value: unknown) => string;

export function selection(
  table: TableShape,
  query: Query<Record<string, unknown>>,
): { text: string; values: unknown[] } {
  const { where = {}, orderBy, thenBy, after, descending, limit = -1 } = query;
  const values: unknown[] = [];
  const bind: Bind = (value) => {
    values.push(value);
    return "?";
  };

  const keys = [orderBy, thenBy].filter((column) => column !== undefined);
  const tests = Object.entries(where).flatMap(([column, test]) => conditions(`"${column}"`, test, bind));
  const choices = Object.entries(query.either ?? {}).map(([column, test]) =>
    conditions(`"${column}"`, test, bind).join(" AND "),
  );
  if (choices.length > 0) tests.push(`(${choices.join(" OR ")})`);
  if (after) tests.push(`("${keys.join('", "')}") ${descending ? "<" : ">"} (${keys.map((key) => bind(after[key]))})`);

  const filter = tests.length > 0 ? ` WHERE ${tests.join(" AND ")}` : "";
  const order = orderBy ? ` ORDER BY ${keys.map((key) => `"${key}" ${descending ? "DESC" : "ASC"}`)}` : "";

  // SQLite plans a statement again on every run if its limit is a parameter.
  return { text: `SELECT * FROM "${table.name}"${filter}${order} LIMIT ${Math.trunc(limit)}`, values };
}

export function rowOf({ columns }: TableShape, values: unknown[]): Row {
  const row: Record<string, unknown> & Row = { id: String(values[0]) };
  let index = 1;

  for (const column in columns) {
    const value = values[index++];
    row[column] = Reflect.get(columns, column) === "json" && typeof value === "string" ? JSON.parse(value) : value;
  }
  return row;
}

function conditions(column: string, test: unknown, bind: Bind): string[] {
  if (typeof test !== "object" || test === null) return [`${column} IS ${bind(test)}`];

  const { atLeast, atMost, contains, isSet }: Test = test;
  return [
    ...(isSet ? [`${column} IS NOT NULL`] : []),
    ...(atLeast === undefined ? [] : [`${column} >= ${bind(atLeast)}`]),
    ...(atMost === undefined ? [] : [`${column} <= ${bind(atMost)}`]),
    ...(contains === undefined ? [] : [`instr(lower(${column}), lower(${bind(contains)})) > 0`]),
  ];
}
