// The SQL that makes a projection's tables in PostgreSQL.
import { Problem } from "../../commands/problem.ts";
import type { Gathering, TableShape, ViewSchema } from "./port.ts";

export type ColumnType = "text" | "json" | "integer" | "real";

// Text sorts by its bytes, as in SQLite. `numeric` takes what SQLite's integers take: fractions and vast numbers too.
const TYPES = { text: 'text COLLATE "C"', json: "json", integer: "numeric", real: "double precision" };

/** A B-tree entry holds about 2,700 bytes, so an index takes only this many characters of each text. */
const INDEXED = 200;

/** The other tables of the schema, which a projection must never drop. */
const RESERVED = ["log", "commits", "blobs", "erased", "formats", "checkpoints"];

/** The comment by which a view in `public` is known as ours. */
const OURS = "Made by Troupe, which drops it when the tables are made again.";

export function columnsOf({ columns }: TableShape): [name: string, type: ColumnType][] {
  return [["id", "text"], ...Object.entries<ColumnType>(columns)];
}

export function typeOf({ columns }: TableShape, column: string): ColumnType {
  return Reflect.get(columns, column) ?? "text";
}

/** An expression as an index holds it. A query must say the same to be served by that index. */
export function indexed(expression: string, type: ColumnType): string {
  return type === "text" ? `left(${expression}, ${INDEXED})` : expression;
}

/** PL/pgSQL statements that drop whatever was there, and make it afresh. */
export function remake(schema: ViewSchema): string {
  const { tables, gatherings } = schema;
  const clash = [...tables, ...gatherings].find(({ name }) => RESERVED.includes(name));
  if (clash)
    throw new Problem("invalid", `A view cannot be named "${clash.name}", as Troupe's own table is. Rename it.`);

  return [dropAll(schema), ...tables.map(createTable), createViews(schema)].join("\n");
}

export function dropAll({ tables, gatherings }: ViewSchema): string {
  return [...gatherings.map(dropView), ...tables.map(({ name }) => `DROP TABLE IF EXISTS troupe."${name}";`)].join(
    "\n",
  );
}

export function swap(schema: ViewSchema, draft: ViewSchema): string {
  const renames = schema.tables.map(
    ({ name }, at) => `ALTER TABLE troupe."${draft.tables[at]?.name}" RENAME TO "${name}";`,
  );
  return [dropAll(schema), ...renames, createViews(schema)].join("\n");
}

function createViews({ gatherings }: ViewSchema): string {
  return gatherings.map((gathering) => createView(gathering) + publish(gathering)).join("\n");
}

/** The index on `id` is a hash, which takes any length. Writers take turns, and that keeps ids unique. */
function createTable(table: TableShape): string {
  const { name, indexes } = table;
  const fields = columnsOf(table).map(([column, type]) => `"${column}" ${TYPES[type]}`);
  const key = (column: string): string => `${indexed(`"${column}"`, typeOf(table, column))} NULLS FIRST`;

  return `
    CREATE TABLE troupe."${name}" (${fields.join(", ")});
    CREATE INDEX ON troupe."${name}" USING hash (id);
    ${indexes.map((index) => `CREATE INDEX ON troupe."${name}" (${index.map(key).join(", ")});`).join("\n")}`;
}

function createView({ name, table, column, from }: Gathering): string {
  const by = `item."${from.by}"`;
  const gathered = `
    SELECT coalesce(json_agg(item."${from.value}" ORDER BY item."${from.order}"), '[]') FROM troupe."${from.table}" AS item
    WHERE ${indexed(by, "text")} = ${indexed("base.id", "text")} AND ${by} = base.id`;

  return `CREATE VIEW troupe."${name}" AS SELECT base.*, (${gathered}) AS "${column}" FROM troupe."${table}" AS base;`;
}

function dropView({ name }: Gathering): string {
  const comments = `
    SELECT obj_description(pg_class.oid, 'pg_class') FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE nspname = 'public' AND relname = '${name}'`;

  return `
    IF '${OURS}' IN (${comments}) THEN DROP VIEW public."${name}"; END IF;
    DROP VIEW IF EXISTS troupe."${name}";`;
}

/** Lets SQL tools find the view by its bare name, where the name is free and the user may take it. */
function publish({ name }: Gathering): string {
  return `
    BEGIN
      CREATE VIEW public."${name}" AS SELECT * FROM troupe."${name}";
      COMMENT ON VIEW public."${name}" IS '${OURS}';
    EXCEPTION WHEN insufficient_privilege OR invalid_schema_name OR duplicate_table OR duplicate_object THEN NULL;
    END;`;
}
