import { Problem } from "../../commands/problem.ts";
import type { Position } from "../../events/commit.ts";
import { Database } from "../postgres/database.ts";
import { install, type Part } from "../postgres/install.ts";
import { literal } from "../postgres/text.ts";
import { shownAddress } from "../servers/address.ts";
import type { Put, Query, Row, TableShape, ViewSchema, Views } from "./port.ts";
import { replacements, rowOf, selection } from "./postgres-rows.ts";
import { remake } from "./postgres-tables.ts";

const CONNECTIONS = 2;
/** The first key of each projection's advisory lock: "trou" in ASCII. */
const LOCK = 0x74726f75;

const VIEWS: Part = {
  name: "views",
  format: 1,
  definition: "CREATE TABLE troupe.checkpoints (name text PRIMARY KEY, source text NOT NULL, position text NOT NULL);",
};

interface Checkpoint {
  source: string;
  position: Position;
}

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
  readonly #sources = new Map<string, string>();

  constructor(database: Database) {
    this.#database = database;
  }

  async prepare(schema: ViewSchema, source: string): Promise<void> {
    this.#sources.set(schema.name, source);
    if (await this.#isCurrent(schema)) return;

    const block = `BEGIN
      IF EXISTS (SELECT FROM troupe.checkpoints WHERE ${named(schema)} AND source = ${literal(source)}) THEN RETURN; END IF;
      ${remake(schema)}
      DELETE FROM troupe.checkpoints WHERE ${named(schema)};
      INSERT INTO troupe.checkpoints VALUES (${literal(schema.name)}, ${literal(source)}, '');
    END`;
    await this.#inTurn(schema, `DO ${literal(block)}`);
  }

  /** `TRUNCATE` would wait for every reader, and a frozen one never finishes. */
  async reset(schema: ViewSchema): Promise<void> {
    const deletions = schema.tables.map(({ name }) => `DELETE FROM troupe."${name}";`).join(" ");
    await this.#inTurn(schema, `${deletions} UPDATE troupe.checkpoints SET position = '' WHERE ${named(schema)}`);
  }

  async checkpoint(schema: ViewSchema): Promise<Position> {
    return (await this.#checkpointOf(schema))?.position ?? "";
  }

  /** A write that is sent again after a lost answer may find its own checkpoint, and then gives false. */
  async write(schema: ViewSchema, from: Position, to: Position, puts: Put[]): Promise<boolean> {
    const current = `${named(schema)} AND source = ${literal(this.#sources.get(schema.name) ?? "")}`;
    const move = `UPDATE troupe.checkpoints SET position = ${literal(to)} WHERE ${current} AND position = ${literal(from)}`;
    const clauses = [`moved AS (${move} RETURNING name)`, ...replacements(puts, "moved")];
    const text = `WITH ${clauses.join(", ")} SELECT EXISTS (SELECT FROM moved) AS moved FROM troupe.checkpoints WHERE ${current}`;

    const [outcome] = await this.#inTurn<{ moved: boolean }>(schema, text).catch(async (error: unknown) => {
      // Another version's tables may have other columns, and then the statement fails before it can look.
      if (error instanceof Problem && error.code === "storage" && !(await this.#isCurrent(schema))) return [];
      throw error;
    });
    if (outcome) return outcome.moved;

    const thing = `The views in PostgreSQL at ${shownAddress(this.#database.url)}`;
    throw new Problem("storage", `${thing} were made again by another version of Troupe. Restart this one.`);
  }

  async select<Shape extends Row>(table: TableShape<Shape>, query: Query<Shape>): Promise<Shape[]> {
    const { text, values } = selection(table, query);
    const found = await this.#database.read<Record<string, unknown>>(text, values);
    return found.map((row) => rowOf(table, row) as Shape);
  }

  close(): Promise<void> {
    return this.#database.close();
  }

  async #isCurrent(schema: ViewSchema): Promise<boolean> {
    return (await this.#checkpointOf(schema))?.source === this.#sources.get(schema.name);
  }

  async #checkpointOf({ name }: ViewSchema): Promise<Checkpoint | undefined> {
    const text = "SELECT source, position FROM troupe.checkpoints WHERE name = $1";
    return (await this.#database.read<Checkpoint>(text, [name]))[0];
  }

  /**
   * Runs statements while no other writer of the projection does. They travel as one message, which the server does
   * not begin before it has it all. They need no fsync: what a crash takes from them comes back from the log.
   */
  #inTurn<Found>({ name }: ViewSchema, statements: string): Promise<Found[]> {
    const lock = `SELECT pg_advisory_xact_lock(${LOCK}, hashtext(${literal(name)}))`;
    return this.#database.write<Found>(`SET LOCAL synchronous_commit = off; ${lock}; ${statements}`);
  }
}

function named({ name }: ViewSchema): string {
  return `name = ${literal(name)}`;
}
