import { Problem } from "../../../commands/problem.ts";
import type { Position } from "../../../events/commit.ts";
import { Database } from "../../postgres/database.ts";
import { install } from "../../postgres/install.ts";
import { shownAddress } from "../../servers/address.ts";
import { searchKeywords } from "../keyword/search.ts";
import type { Address, Found, Hit, IndexChange, Ref, Scope, SearchIndex } from "../port.ts";
import { type FoundRow, foundOf, limitOf, originOf, quoted, unquoted } from "../rows.ts";
import { vectorOf } from "./floats.ts";
import { GinEngine } from "./keywords.ts";
import { equipIfAllowed, nearest } from "./nearest.ts";
import { pageOf } from "./page.ts";
import { COLLECTION, RESET, remake, SEARCH, scopeValues } from "./tables.ts";

/** One for the writer, and one for each half of a hybrid search. */
const CONNECTIONS = 3;

/** Given `=`, the planner may walk back through every collection's entries by id. A range holds it to the right index. */
const LATEST = `
  SELECT source FROM troupe.search_entries
  WHERE collection BETWEEN ${COLLECTION} AND ${COLLECTION} AND starts_with(source, $2) AND tags @> $3
  ORDER BY collection DESC, id DESC LIMIT $4`;

/** A place that is NULL stands for every place. */
const PASSAGES = `
  SELECT source, place, about, passage FROM unnest($2::text[], $3::bigint[]) WITH ORDINALITY AS asked (name, wanted, turn),
  LATERAL (
    SELECT id, source, about FROM troupe.search_entries
    WHERE troupe.search_tagged(collection, left(source, 200)) = troupe.search_tagged(${COLLECTION}, left(asked.name, 200))
    AND source = asked.name OFFSET 0
  ) AS found,
  LATERAL (
    SELECT place, passage FROM troupe.search_passages
    WHERE entry = found.id AND place BETWEEN coalesce(wanted, 0) AND coalesce(wanted, 2147483647) OFFSET 0
  ) AS piece
  ORDER BY turn, place`;

const COLLECTIONS_WITH = `
  SELECT name FROM troupe.search_collections AS holder, LATERAL (
    SELECT FROM troupe.search_entries
    WHERE troupe.search_tagged(collection, left(source, 200)) = troupe.search_tagged(holder.id, left($1, 200))
    AND source = $1 OFFSET 0
  ) AS found`;

const VECTORS = `
  SELECT asked, encode(array_send(exact), 'base64') AS exact FROM unnest($2::text[]) AS asked,
  LATERAL (SELECT exact FROM troupe.search_vectors WHERE key = asked AND space = $1 LIMIT 1) AS found`;

export async function openPostgresSearch(url: string): Promise<SearchIndex> {
  const database = new Database(url, CONNECTIONS);

  try {
    await install(database, SEARCH);
    return new PostgresSearch(database);
  } catch (error) {
    await database.close();
    throw error;
  }
}

class PostgresSearch implements SearchIndex {
  readonly isShared = true;
  readonly #database: Database;
  readonly #engine: GinEngine;
  #origin = "";
  #hasSoughtPgvector = false;

  constructor(database: Database) {
    this.#database = database;
    this.#engine = new GinEngine(database);
  }

  async prepare(source: string): Promise<void> {
    this.#origin = originOf(source);
    if ((await this.#stored())?.origin !== this.#origin) await this.#database.write(remake(this.#origin));
  }

  async reset(): Promise<void> {
    await this.#database.write(RESET);
  }

  async checkpoint(): Promise<Position> {
    return (await this.#stored())?.position ?? "";
  }

  /** A write that is sent again after a lost answer may find its own checkpoint, and then gives false. */
  async write(from: Position, to: Position, changes: IndexChange[]): Promise<boolean> {
    if (!this.#hasSoughtPgvector && changes.some(({ type }) => type === "vectors")) {
      await equipIfAllowed(this.#database);
      this.#hasSoughtPgvector = true;
    }

    const text = "SELECT troupe.search_write($1, $2, $3, $4, $5) AS moved";
    const [row] = await this.#database.write<{ moved: boolean | null }>(text, [
      this.#origin,
      from,
      to,
      ...pageOf(changes),
    ]);
    if (typeof row?.moved === "boolean") return row.moved;

    const thing = `The search index in PostgreSQL at ${shownAddress(this.#database.url)}`;
    throw new Problem("storage", `${thing} was made again by another version of Troupe. Restart this one.`);
  }

  keyword(query: string, scope: Scope): Promise<Hit[]> {
    return searchKeywords(this.#engine, query, scope);
  }

  nearest(vector: Float32Array, space: string, scope: Scope): Promise<Hit[]> {
    return nearest(this.#database, vector, space, scope);
  }

  async latest(scope: Scope): Promise<Ref[]> {
    const rows = await this.#database.read<{ source: string }>(LATEST, [...scopeValues(scope), limitOf(scope)]);
    return rows.map(({ source }) => ({ source: unquoted(source), index: 0 }));
  }

  async passages(collection: string, refs: Ref[]): Promise<Found[]> {
    const values = [quoted(collection), refs.map(({ source }) => quoted(source)), refs.map(({ index }) => index)];
    return (await this.#database.read<FoundRow>(PASSAGES, values)).map(foundOf);
  }

  async entry({ collection, source }: Address): Promise<Found[]> {
    return (await this.#database.read<FoundRow>(PASSAGES, [quoted(collection), [quoted(source)], [null]])).map(foundOf);
  }

  async vectors(space: string, keys: string[]): Promise<Map<string, Float32Array>> {
    const rows = await this.#database.read<{ asked: string; exact: string }>(VECTORS, [
      quoted(space),
      keys.map(quoted),
    ]);
    return new Map(rows.map(({ asked, exact }) => [unquoted(asked), vectorOf(Buffer.from(exact, "base64"))]));
  }

  async collectionsWith(source: string): Promise<string[]> {
    const rows = await this.#database.read<{ name: string }>(COLLECTIONS_WITH, [quoted(source)]);
    return rows.map(({ name }) => unquoted(name));
  }

  async spaceOf(collection: string): Promise<string | undefined> {
    const text = "SELECT space FROM troupe.search_collections WHERE name = $1";
    const [row] = await this.#database.read<{ space: string | null }>(text, [quoted(collection)]);
    return row?.space ? unquoted(row.space) : undefined;
  }

  /** Its files are the server's. */
  async scour(): Promise<void> {}

  close(): Promise<void> {
    return this.#database.close();
  }

  async #stored(): Promise<{ origin: string; position: Position } | undefined> {
    const text = "SELECT origin, position FROM troupe.search_checkpoint";
    return (await this.#database.read<{ origin: string; position: Position }>(text, []))[0];
  }
}
