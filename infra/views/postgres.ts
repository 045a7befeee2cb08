import { isProblem, Problem } from "../../commands/problem.ts";
import type { Position } from "../../events/commit.ts";
import { Database } from "../postgres/database.ts";
import { install, type Part } from "../postgres/install.ts";
import { literal } from "../postgres/text.ts";
import { shownAddress } from "../servers/address.ts";
import type { Answer, Cell, Limits, Put, Query, Removal, Row, TableShape, ViewSchema, Views } from "./port.ts";
import { queryPostgres } from "./postgres-query.ts";
import { deletions, replacements, rowOf, selection } from "./postgres-rows.ts";
import { dropAll, remake, swap } from "./postgres-tables.ts";
import { schemaOf, stampOf } from "./stamp.ts";

const CONNECTIONS = 2;
/** The first key of each projection's advisory lock: "trou" in ASCII. */
const LOCK = 0x74726f75;

/** New readers queue behind a wait for a table, so it is short, and tried again. */
const SWAP_WAIT = "300ms";

const VIEWS: Part = {
  name: "views",
  steps: ["CREATE TABLE troupe.checkpoints (name text PRIMARY KEY, source text NOT NULL, position text NOT NULL);"],
};

export async function openPostgresViews(url: string): Promise<Views> {
  const database = new Database(url, CONNECTIONS);

  try {
    await install(database, VIEWS);
    return new PostgresViews(database);
  } catch (error) {
    await database.close();
    throw error;
  }
}

class PostgresViews implements Views {
  readonly isShared = true;
  readonly #database: Database;
  readonly #stamps = new Map<string, string>();

  constructor(database: Database) {
    this.#database = database;
  }

  async prepare(schema: ViewSchema, source: string): Promise<void> {
    const stamp = stampOf(schema, source);
    this.#stamps.set(schema.name, stamp);

    const found = await this.#storedStamp(schema);
    if (found === stamp) return;

    const block = `BEGIN
      IF EXISTS (SELECT FROM troupe.checkpoints WHERE ${this.#current(schema)}) THEN RETURN; END IF;
      ${dropAll(schemaOf(schema.name, found ?? ""))}
      ${remake(schema)}
      DELETE FROM troupe.checkpoints WHERE ${named(schema)};
      INSERT INTO troupe.checkpoints VALUES (${literal(schema.name)}, ${literal(stamp)}, '');
    END`;
    await this.#inTurn(schema, `DO ${literal(block)}`);
  }

  /** `TRUNCATE` would wait for every reader, and a frozen one never finishes. */
  async reset(schema: ViewSchema): Promise<void> {
    const deletions = schema.tables.map(({ name }) => `DELETE FROM troupe."${name}";`).join(" ");
    await this.#inTurn(schema, `${deletions} UPDATE troupe.checkpoints SET position = '' WHERE ${named(schema)}`);
  }

  async checkpoint(schema: ViewSchema): Promise<Position> {
    const text = "SELECT position FROM troupe.checkpoints WHERE name = $1";
    return (await this.#database.read<{ position: Position }>(text, [schema.name]))[0]?.position ?? "";
  }

  /** A write that is sent again after a lost answer may find its own checkpoint, and then gives false. */
  async write(
    schema: ViewSchema,
    from: Position,
    to: Position,
    puts: Put[],
    removals: Removal[] = [],
  ): Promise<boolean> {
    const current = this.#current(schema);
    const move = `UPDATE troupe.checkpoints SET position = ${literal(to)} WHERE ${current} AND position = ${literal(from)}`;
    const clauses = [
      `moved AS (${move} RETURNING name)`,
      ...deletions(removals, "moved"),
      ...replacements(puts, "moved"),
    ];
    const text = `WITH ${clauses.join(", ")} SELECT EXISTS (SELECT FROM moved) AS moved FROM troupe.checkpoints WHERE ${current}`;

    const [outcome] = await this.#inTurn<{ moved: boolean }>(schema, text).catch(async (error: unknown) => {
      // Another version's tables may have other columns, and then the statement fails before it can look.
      if (error instanceof Problem && error.code === "storage" && !(await this.#isCurrent(schema))) return [];
      throw error;
    });
    if (outcome) return outcome.moved;
    throw this.#superseded();
  }

  async stored(): Promise<ViewSchema[]> {
    const text = "SELECT name, source FROM troupe.checkpoints ORDER BY name";
    const rows = await this.#database.read<{ name: string; source: string }>(text, []);
    return rows.map(({ name, source }) => schemaOf(name, source));
  }

  async drop(schema: ViewSchema): Promise<void> {
    const tables = dropAll(schemaOf(schema.name, (await this.#storedStamp(schema)) ?? ""));
    const block = `BEGIN ${tables} DELETE FROM troupe.checkpoints WHERE ${named(schema)}; END`;
    await this.#inTurn(schema, `DO ${literal(block)}`);
  }

  async replace(schema: ViewSchema, draft: ViewSchema): Promise<boolean> {
    const reached = `(SELECT position FROM troupe.checkpoints WHERE ${this.#current(draft)})`;
    const block = `BEGIN
      UPDATE troupe.checkpoints SET position = ${reached} WHERE ${this.#current(schema)} AND position COLLATE "C" <= ${reached};
      IF NOT FOUND THEN RETURN; END IF;
      ${swap(schema, draft)}
      DELETE FROM troupe.checkpoints WHERE ${named(draft)};
      PERFORM set_config('troupe.replaced', 'yes', true);
    END`;
    const answer = "SELECT current_setting('troupe.replaced', true) = 'yes' AS done";
    const statements = `${lockOf(draft)}; SET LOCAL lock_timeout = '${SWAP_WAIT}'; DO ${literal(block)}; ${answer}`;

    const [outcome] = await this.#inTurn<{ done: boolean | null }>(schema, statements).catch((error: unknown) => {
      if (isProblem(error, "busy")) return [];
      throw error;
    });
    if (outcome?.done) return true;

    if ((await this.#isCurrent(schema)) && (await this.#isCurrent(draft))) return false;
    throw this.#superseded();
  }

  /** The server's files are its own: VACUUM and the turnover of its write-ahead log clear them. */
  async purge(): Promise<boolean> {
    return true;
  }

  async select<Shape extends Row>(table: TableShape<Shape>, query: Query<Shape>): Promise<Shape[]> {
    const { text, values } = selection(table, query as Query<Record<string, unknown>>);
    const found = await this.#database.read<Record<string, unknown>>(text, values);
    return found.map((row) => rowOf(table, row) as Shape);
  }

  async query(text: string, values: Cell[], limits: Limits): Promise<Answer> {
    const tables = (await this.stored()).flatMap((schema) => schema.tables.map(({ name }) => name));
    return queryPostgres(this.#database.url, { text, values, limits, tables });
  }

  close(): Promise<void> {
    return this.#database.close();
  }

  #current(schema: ViewSchema): string {
    return `${named(schema)} AND source = ${literal(this.#stamps.get(schema.name) ?? "")}`;
  }

  async #isCurrent(schema: ViewSchema): Promise<boolean> {
    return (await this.#storedStamp(schema)) === this.#stamps.get(schema.name);
  }

  async #storedStamp({ name }: ViewSchema): Promise<string | undefined> {
    const text = "SELECT source FROM troupe.checkpoints WHERE name = $1";
    return (await this.#database.read<{ source: string }>(text, [name]))[0]?.source;
  }

  #superseded(): Problem {
    const thing = `The views in PostgreSQL at ${shownAddress(this.#database.url)}`;
    return new Problem("storage", `${thing} were made again by another version of Troupe. Restart this one.`);
  }

  /**
   * Runs statements while no other writer of the projection does. They travel as one message, which the server does
   * not begin before it has it all. They need no fsync: what a crash takes from them comes back from the log.
   */
  #inTurn<Found>(schema: ViewSchema, statements: string): Promise<Found[]> {
    return this.#database.write<Found>(`SET LOCAL synchronous_commit = off; ${lockOf(schema)}; ${statements}`);
  }
}

function lockOf({ name }: ViewSchema): string {
  return `SELECT pg_advisory_xact_lock(${LOCK}, hashtext(${literal(name)}))`;
}

function named({ name }: ViewSchema): string {
  return `name = ${literal(name)}`;
}
