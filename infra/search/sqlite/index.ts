import { Problem } from "../../../commands/problem.ts";
import type { Position } from "../../../events/commit.ts";
import { scour } from "../../sqlite/scour.ts";
import { searchKeywords } from "../keyword/search.ts";
import type { Address, Found, Hit, IndexChange, Ref, Scope, SearchIndex } from "../port.ts";
import { type FoundRow, foundOf, limitOf, originOf, quoted, unquoted } from "../rows.ts";
import { Changes } from "./changes.ts";
import { Connection } from "./connection.ts";
import { Fts5Engine } from "./keywords.ts";
import { nearest } from "./nearest.ts";
import { findVector } from "./shelves.ts";
import { CHECKPOINT, COLLECTION, FILTERED, filterValues, remake } from "./tables.ts";

const MOST_MAPPED = 2 ** 31;

const ENTRY = `
  SELECT source, place, about, passage FROM entries CROSS JOIN passages ON entry = entries.id
  WHERE entries.collection = ${COLLECTION} AND source = @source`;

export function openSqliteSearch(file: string): SearchIndex {
  return new SqliteSearch(file);
}

class SqliteSearch implements SearchIndex {
  readonly isShared = false;
  readonly #connection: Connection;
  readonly #engine: Fts5Engine;
  #origin: string | undefined;
  #walHoldsRemovedText = false;

  constructor(file: string) {
    this.#connection = new Connection(file, `PRAGMA secure_delete = ON; ${CHECKPOINT}`, () => this.#prepare());
    this.#engine = new Fts5Engine(this.#connection);
  }

  get remakes(): number {
    return this.#connection.remakes;
  }

  async prepare(source: string): Promise<void> {
    this.#origin = originOf(source);
    this.#prepare();
  }

  async reset(): Promise<void> {
    this.#writing(() => {
      this.#ownPosition();
      this.#startAfresh();
    });
  }

  async checkpoint(): Promise<Position> {
    this.#connection.follow();
    return this.#connection.use(() => this.#stored()?.position ?? "");
  }

  async write(from: Position, to: Position, changes: IndexChange[]): Promise<boolean> {
    return this.#writing(() => {
      if (this.#ownPosition() !== from) return false;
      this.#connection.run("UPDATE checkpoint SET position = ?", to);

      const page = new Changes(this.#connection);
      page.make(changes);
      this.#walHoldsRemovedText ||= page.hasRemovedText;
      return true;
    });
  }

  keyword(query: string, scope: Scope): Promise<Hit[]> {
    return searchKeywords(this.#engine, query, scope);
  }

  async nearest(vector: Float32Array, space: string, scope: Scope): Promise<Hit[]> {
    // A scan is twice as fast on a mapped file. A process that only writes is spared the memory.
    this.#connection.use(() => this.#connection.get(`PRAGMA mmap_size = ${MOST_MAPPED}`));
    return this.#connection.reading(() => nearest(this.#connection, vector, space, scope));
  }

  async latest(scope: Scope): Promise<Ref[]> {
    const filter = filterValues(scope);
    const text = `
      SELECT source FROM entries WHERE collection = ${COLLECTION} ${filter ? `AND +id IN (${FILTERED})` : ""}
      ORDER BY id DESC LIMIT @limit`;

    const values = { collection: quoted(scope.collection), limit: limitOf(scope), ...filter };
    return this.#select<{ source: string }>(text, values).map(({ source }) => ({ source: unquoted(source), index: 0 }));
  }

  async passages(collection: string, refs: Ref[]): Promise<Found[]> {
    const select = ({ source, index }: Ref): FoundRow[] =>
      this.#select(`${ENTRY} AND place = @index`, { collection: quoted(collection), source: quoted(source), index });

    return this.#connection.reading(() => refs.flatMap(select).map(foundOf));
  }

  async entry({ collection, source }: Address): Promise<Found[]> {
    const values = { collection: quoted(collection), source: quoted(source) };
    return this.#connection.use(() => this.#select<FoundRow>(`${ENTRY} ORDER BY place`, values).map(foundOf));
  }

  async vectors(space: string, keys: string[]): Promise<Map<string, Float32Array>> {
    const found = new Map<string, Float32Array>();

    this.#connection.reading(() => {
      for (const key of keys) {
        const vector = findVector(this.#connection, quoted(space), quoted(key));
        if (vector) found.set(key, vector);
      }
    });
    return found;
  }

  async collectionsWith(source: string): Promise<string[]> {
    const text = "SELECT name FROM collections CROSS JOIN entries ON collection = collections.id WHERE source = ?";
    return this.#select<{ name: string }>(text, quoted(source)).map(({ name }) => unquoted(name));
  }

  async spaceOf(collection: string): Promise<string | undefined> {
    const [row] = this.#select<{ space: string | null }>(
      "SELECT space FROM collections WHERE name = ?",
      quoted(collection),
    );
    return row?.space ? unquoted(row.space) : undefined;
  }

  async scour(): Promise<void> {
    // FTS5 finds its pages by the beginnings of their first terms, which can outlast those terms until a merge.
    this.#connection.writing(() => this.#connection.run("INSERT INTO postings (postings) VALUES ('optimize')"));
    this.#connection.use(() => scour(this.#connection.database, this.#connection.file));
  }

  async close(): Promise<void> {
    this.#connection.database.close();
  }

  #prepare(): void {
    const isCurrent = (): boolean => this.#stored()?.origin === this.#origin;
    if (this.#connection.use(isCurrent)) return;

    this.#writing(() => {
      if (!isCurrent()) this.#startAfresh();
    });
  }

  #startAfresh(): void {
    this.#walHoldsRemovedText ||= this.#stored() !== undefined;

    remake(this.#connection);
    this.#connection.run("DELETE FROM checkpoint");
    this.#connection.run("INSERT INTO checkpoint VALUES (?, '')", this.#origin);
  }

  #stored(): { origin: string; position: Position } | undefined {
    return this.#connection.get("SELECT origin, position FROM checkpoint");
  }

  #ownPosition(): Position {
    const stored = this.#stored();
    if (stored && stored.origin === this.#origin) return stored.position;

    throw new Problem(
      "storage",
      `${this.#connection.file} was made again by another version of Troupe. Restart this one.`,
    );
  }

  #select<Row>(text: string, values: unknown): Row[] {
    return this.#connection.use(() => this.#connection.all<Row>(text, values));
  }

  /** If a reader keeps removed text in the write-ahead log, the next write tries again. */
  #writing<Result>(work: () => Result): Result {
    const result = this.#connection.writing(work);

    if (this.#walHoldsRemovedText) this.#walHoldsRemovedText = !this.#connection.use(() => this.#connection.emptyWal());
    return result;
  }
}
