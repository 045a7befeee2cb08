import { setTimeout } from "node:timers/promises";
import { Problem } from "../../commands/problem.ts";
import type { Position } from "../../events/commit.ts";
import type { Database, Statement } from "../sqlite/database.ts";
import { Disposable } from "../sqlite/disposable.ts";
import type { Answer, Cell, Effort, Limits, Put, Query, Removal, Row, TableShape, ViewSchema, Views } from "./port.ts";
import { rowOf, selection } from "./sqlite-rows.ts";
import { dropAll, remake, swap } from "./sqlite-tables.ts";
import { schemaOf, stampOf } from "./stamp.ts";

const PURGE_PAUSE = 20;
const SIZE = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";

// Without `legacy_alter_table`, a user's own view of a table would stop a draft from taking its name.
const SETUP = `
  PRAGMA secure_delete = ON;
  PRAGMA legacy_alter_table = ON;
  CREATE TABLE IF NOT EXISTS checkpoints (name TEXT PRIMARY KEY, source TEXT NOT NULL, position TEXT NOT NULL);`;

export function openSqliteViews(file: string): Views {
  return new SqliteViews(file);
}

class SqliteViews implements Views {
  readonly isShared = false;
  readonly #store: Disposable;
  readonly #prepared = new Map<string, { schema: ViewSchema; stamp: string }>();
  readonly #statements = new Map<string, Statement<unknown[]>>();
  #replacers = new WeakMap<TableShape, Statement>();
  #isPurgeOwed = false;

  constructor(file: string) {
    this.#store = new Disposable(file, SETUP, () => {
      this.#statements.clear();
      this.#replacers = new WeakMap();
      for (const { schema, stamp } of [...this.#prepared.values()]) this.#prepare(schema, stamp);
    });
  }

  get remakes(): number {
    return this.#store.remakes;
  }

  async prepare(schema: ViewSchema, source: string): Promise<void> {
    this.#prepare(schema, stampOf(schema, source));
  }

  async reset(schema: ViewSchema): Promise<void> {
    this.#transaction(() => {
      for (const { name } of schema.tables) this.#database.exec(`DELETE FROM "${name}"`);
      this.#move(schema, "");
    });
  }

  async checkpoint(schema: ViewSchema): Promise<Position> {
    this.#store.follow();
    return this.#use(() => this.#checkpointOf(schema).position);
  }

  async write(
    schema: ViewSchema,
    from: Position,
    to: Position,
    puts: Put[],
    removals: Removal[] = [],
  ): Promise<boolean> {
    const isWritten = this.#transaction(() => {
      if (this.#ownPosition(schema) !== from) return false;

      this.#move(schema, to);
      for (const { table, column, value } of removals) {
        this.#sql(`DELETE FROM "${table.name}" WHERE "${column}" = ?`).run(value);
      }
      for (const put of puts) this.#put(put);
      return true;
    });

    if (this.#isPurgeOwed) await this.#emptyWalWithin(0);
    return isWritten;
  }

  async stored(): Promise<ViewSchema[]> {
    return this.#use(() => {
      const rows = this.#sql("SELECT name, source FROM checkpoints ORDER BY name").all();
      return rows.map(([name, stamp]) => schemaOf(String(name), String(stamp)));
    });
  }

  async drop(schema: ViewSchema): Promise<void> {
    this.#transaction(() => this.#drop(schema));
    this.#prepared.delete(schema.name);
  }

  async replace(schema: ViewSchema, draft: ViewSchema): Promise<boolean> {
    return this.#transaction(() => {
      const position = this.#ownPosition(draft);
      if (position < this.#ownPosition(schema)) return false;

      this.#database.exec(swap(schema, draft));
      this.#move(schema, position);
      this.#drop(draft);
      this.#prepared.delete(draft.name);
      return true;
    });
  }

  /** `secure_delete` misses the copies that are left behind when rows move between pages. Only VACUUM clears those. */
  async purge({ patience, mostBytes }: Effort): Promise<boolean> {
    const bytes = this.#use(() => this.#sql(SIZE).get()?.[0]);
    if (Number(bytes) <= mostBytes) this.#use(() => this.#database.exec("VACUUM"));

    return this.#emptyWalWithin(patience);
  }

  async select<Shape extends Row>(table: TableShape<Shape>, query: Query<Shape>): Promise<Shape[]> {
    const { text, values } = selection(table, query as Query<Record<string, unknown>>);
    return this.#use(() => Array.from(this.#sql(text).all(values), (found) => rowOf(table, found) as Shape));
  }

  async query(text: string, values: Cell[], limits: Limits): Promise<Answer> {
    const { querySqlite } = await import("./sqlite-query.ts");
    const source = this.#use(() => (this.#database.memory ? this.#database.serialize() : this.#store.file));

    return querySqlite({ source, text, values, limits }, () => this.#store.discard());
  }

  async close(): Promise<void> {
    this.#database.close();
  }

  get #database(): Database {
    return this.#store.database;
  }

  #prepare(schema: ViewSchema, stamp: string): void {
    this.#prepared.set(schema.name, { schema, stamp });

    const isCurrent = (): boolean => this.#checkpointOf(schema).stamp === stamp;
    if (this.#use(isCurrent)) return;

    this.#transaction(() => {
      if (isCurrent()) return;

      this.#drop(schema);
      this.#database.exec(remake(schema));
      this.#sql("INSERT INTO checkpoints VALUES (?, ?, '')").run(schema.name, stamp);
    });
  }

  #put({ table, row }: Put): void {
    const columns: Record<string, string> = table.columns;
    const values: unknown[] = [row.id];

    for (const column in columns) {
      const value: unknown = Reflect.get(row, column) ?? null;
      values.push(columns[column] === "json" && value !== null ? JSON.stringify(value) : value);
    }

    const replace =
      this.#replacers.get(table) ?? this.#sql(`REPLACE INTO "${table.name}" VALUES (${values.map(() => "?")})`);
    this.#replacers.set(table, replace);
    replace.run(values);
  }

  #move({ name }: ViewSchema, to: Position): void {
    this.#sql("UPDATE checkpoints SET position = ? WHERE name = ?").run(to, name);
  }

  /** The tables that are stored under its name go, whatever shape it has now. */
  #drop(schema: ViewSchema): void {
    this.#database.exec(dropAll(schemaOf(schema.name, this.#checkpointOf(schema).stamp ?? "")));
    this.#sql("DELETE FROM checkpoints WHERE name = ?").run(schema.name);
  }

  /** Deleted pages stay in the write-ahead log until it is emptied. If it cannot be, each later write tries again. */
  async #emptyWalWithin(patience: number): Promise<boolean> {
    for (let waited = 0; ; waited += PURGE_PAUSE) {
      this.#isPurgeOwed = !this.#use(() => this.#emptyWal());
      if (!this.#isPurgeOwed || waited >= patience) return !this.#isPurgeOwed;

      await setTimeout(PURGE_PAUSE);
    }
  }

  /** SQLite's own wait would block this whole process. */
  #emptyWal(): boolean {
    const timeout = this.#database.pragma("busy_timeout", { simple: true });
    this.#database.pragma("busy_timeout = 0");

    try {
      return this.#database.pragma("wal_checkpoint(TRUNCATE)", { simple: true }) === 0;
    } finally {
      this.#database.pragma(`busy_timeout = ${timeout}`);
    }
  }

  #ownPosition(schema: ViewSchema): Position {
    const { stamp, position } = this.#checkpointOf(schema);
    if (stamp !== undefined && stamp === this.#prepared.get(schema.name)?.stamp) return position;

    // A stamp that is only damaged does not parse.
    schemaOf(schema.name, stamp ?? "");
    throw new Problem("storage", `${this.#store.file} was made again by another version of Troupe. Restart this one.`);
  }

  #checkpointOf({ name }: ViewSchema): { stamp: string | undefined; position: Position } {
    const [stamp, position = ""] = this.#sql("SELECT source, position FROM checkpoints WHERE name = ?").get(name) ?? [];
    return { stamp: stamp as string | undefined, position: String(position) };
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
    return this.#store.use(work);
  }
}
