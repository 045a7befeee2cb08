import { rmSync } from "node:fs";
import { closed, Problem } from "../../commands/problem.ts";
import type { Position } from "../../events/commit.ts";
import { codeOf, type Database, guarded, openDatabase, type Statement } from "../sqlite/database.ts";
import type { Gathering, Put, Query, Row, TableShape, ViewSchema, Views } from "./port.ts";

const TYPES = { text: "TEXT", json: "TEXT", integer: "INTEGER", real: "REAL" };

export function openSqliteViews(file: string): Views {
  return guarded(file, () => {
    try {
      return new SqliteViews(open(file), file);
    } catch (error) {
      if (!/CORRUPT|NOTADB/.test(codeOf(error))) throw error;

      for (const suffix of ["", "-wal", "-shm"]) rmSync(file + suffix, { force: true });
      return new SqliteViews(open(file), file);
    }
  });
}

/** Views need no fsync of their own: what a power cut takes from them comes back from the log. */
function open(file: string): Database {
  return openDatabase(file, "NORMAL").exec(
    "CREATE TABLE IF NOT EXISTS checkpoints (name TEXT PRIMARY KEY, source TEXT NOT NULL, position TEXT NOT NULL)",
  );
}

class SqliteViews implements Views {
  readonly isShared = false;
  readonly #database: Database;
  readonly #file: string;
  readonly #sources = new Map<string, string>();
  readonly #statements = new Map<string, Statement<unknown[]>>();

  constructor(database: Database, file: string) {
    this.#database = database;
    this.#file = file;
  }

  async prepare(schema: ViewSchema, source: string): Promise<void> {
    this.#sources.set(schema.name, source);

    const isCurrent = (): boolean => this.#checkpointOf(schema).source === source;
    if (this.#use(isCurrent)) return;

    this.#transaction(() => {
      if (isCurrent()) return;

      for (const { name } of schema.gatherings) this.#database.exec(`DROP VIEW IF EXISTS "${name}"`);
      for (const table of schema.tables) this.#database.exec(createTable(table));
      for (const gathering of schema.gatherings) this.#database.exec(createView(gathering));
      this.#sql("REPLACE INTO checkpoints VALUES (?, ?, '')").run(schema.name, source);
    });
  }

  async reset(schema: ViewSchema): Promise<void> {
    this.#transaction(() => {
      for (const { name } of schema.tables) this.#database.exec(`DELETE FROM "${name}"`);
      this.#sql("UPDATE checkpoints SET position = '' WHERE name = ?").run(schema.name);
    });
  }

  async checkpoint(schema: ViewSchema): Promise<Position> {
    return this.#use(() => this.#checkpointOf(schema).position);
  }

  async write(schema: ViewSchema, from: Position, to: Position, puts: Put[]): Promise<boolean> {
    return this.#transaction(() => {
      const { source, position } = this.#checkpointOf(schema);
      if (source !== this.#sources.get(schema.name)) {
        throw new Problem("storage", `${this.#file} was made again by another version of Troupe. Restart this one.`);
      }
      if (position !== from) return false;

      this.#sql("UPDATE checkpoints SET position = ? WHERE name = ?").run(to, schema.name);
      for (const put of puts) this.#put(put);
      return true;
    });
  }

  async select<Shape extends Row>(table: TableShape<Shape>, query: Query<Shape>): Promise<Shape[]> {
    const tests = Object.entries(query.where ?? {}).map(([column, test]) => condition(column, test));
    const where = tests.length > 0 ? ` WHERE ${tests.map(({ sql }) => sql).join(" AND ")}` : "";
    const order = query.orderBy ? ` ORDER BY "${query.orderBy}" ${query.descending ? "DESC" : "ASC"}` : "";

    // SQLite plans a statement again on every run if its limit is a parameter.
    const sql = `SELECT * FROM "${table.name}"${where}${order} LIMIT ${Math.trunc(query.limit ?? -1)}`;
    const rows = this.#use(() => this.#sql(sql).all(tests.map(({ value }) => value)));
    return rows.map((values) => rowOf(table, values) as Shape);
  }

  async close(): Promise<void> {
    this.#database.close();
  }

  #put({ table, row }: Put): void {
    const values = Object.entries(table.columns).map(([column, type]) => {
      const value: unknown = Reflect.get(row, column) ?? null;
      return type === "json" && value !== null ? JSON.stringify(value) : value;
    });

    this.#sql(`REPLACE INTO "${table.name}" VALUES (?${", ?".repeat(values.length)})`).run(row.id, ...values);
  }

  #checkpointOf({ name }: ViewSchema): { source: unknown; position: Position } {
    const [source, position = ""] =
      this.#sql("SELECT source, position FROM checkpoints WHERE name = ?").get(name) ?? [];
    return { source, position: String(position) };
  }

  /** Rows come as arrays, which the driver makes far quicker than objects. */
  #sql(text: string): Statement<unknown[]> {
    const known = this.#statements.get(text);
    if (known) return known;

    const statement = this.#database.prepare<unknown[], unknown[]>(text);
    this.#statements.set(text, statement.reader ? statement.raw() : statement);
    return statement;
  }

  #transaction<Result>(work: () => Result): Result {
    return this.#use(() => this.#database.transaction(work).immediate());
  }

  #use<Result>(work: () => Result): Result {
    if (!this.#database.open) throw closed();
    return guarded(this.#file, work);
  }
}

function rowOf({ columns }: TableShape, values: unknown[]): Row {
  const row: Record<string, unknown> & Row = { id: String(values[0]) };
  let index = 1;

  for (const column in columns) {
    const value = values[index++];
    row[column] = Reflect.get(columns, column) === "json" && typeof value === "string" ? JSON.parse(value) : value;
  }
  return row;
}

function condition(column: string, test: unknown): { sql: string; value: unknown } {
  if (typeof test === "object" && test !== null && "atMost" in test) {
    return { sql: `"${column}" <= ?`, value: test.atMost };
  }
  return { sql: `"${column}" IS ?`, value: test };
}

function createTable({ name, columns, indexes }: TableShape): string {
  const fields = Object.entries<keyof typeof TYPES>(columns).map(([column, type]) => `"${column}" ${TYPES[type]}`);

  return [
    `DROP TABLE IF EXISTS "${name}"`,
    `CREATE TABLE "${name}" (id TEXT PRIMARY KEY, ${fields.join(", ")})`,
    ...indexes.map((index) => `CREATE INDEX "${name}_by_${index.join("_")}" ON "${name}" ("${index.join('", "')}")`),
  ].join(";");
}

function createView({ name, table, column, from }: Gathering): string {
  const items = `SELECT "${from.value}" AS item FROM "${from.table}" WHERE "${from.by}" = base.id ORDER BY "${from.order}"`;
  const gathered = `SELECT json_group_array(json(item)) FROM (${items})`;

  return `CREATE VIEW "${name}" AS SELECT base.*, (${gathered}) AS "${column}" FROM "${table}" AS base`;
}
