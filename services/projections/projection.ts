import type { Logged } from "../../events/commit.ts";
import type { BareEvent } from "../../events/envelope.ts";
import type { Put, Removal, Row, TableShape, ViewSchema, Views } from "../../infra/views/port.ts";

/** The tables as a fold sees them: with its own earlier writes in place. */
export interface Rows {
  get<Shape extends Row>(table: TableShape<Shape>, id: string): Promise<Shape | undefined>;
  put<Shape extends Row>(table: TableShape<Shape>, row: Shape): void;
  delete(table: TableShape, id: string): void;
}

export type RowFold = (commit: Logged<BareEvent>, rows: Rows) => Promise<void> | void;

/** A fold that is spared the commits with no event for it, which are most. */
export function onlyFor(isWanted: (event: BareEvent) => boolean, fold: RowFold): RowFold {
  return (commit, rows) => (commit.events.some(isWanted) ? fold(commit, rows) : undefined);
}

/** Folds that depend on nothing but the commits and their own rows, so that a rebuild gives the same tables. */
export interface Projection extends ViewSchema {
  /** Raise it when a table or a fold changes, and the tables are made again. */
  version: number;
  folds: RowFold[];
}

/** One table's rows by id, as a batch has left them. Null is a row that it has deleted. */
type Writes = Map<string, Row | null>;

interface Staged {
  /** Where the table is stored. */
  place: TableShape;
  writes: Writes;
  /** Those of the batch before. */
  earlier: Writes | undefined;
}

/** Holds the writes of one page of commits, so that a row which changes often is stored once. */
export class Batch implements Rows {
  readonly #views: Views;
  readonly #tables: Map<string, Staged>;
  readonly #erased = new Set<string>();

  /** `previous` is the batch that was stored last. The rows that it wrote are the likeliest to change again. */
  constructor(views: Views, projection: ViewSchema, place: ViewSchema, previous: Batch | undefined) {
    const earlier = previous ? previous.#tables : undefined;

    this.#views = views;
    this.#tables = new Map(
      projection.tables.map((table, at) => [
        table.name,
        { place: place.tables[at] ?? table, writes: new Map(), earlier: earlier?.get(table.name)?.writes },
      ]),
    );
  }

  get changes(): { puts: Put[]; removals: Removal[] } {
    const puts: Put[] = [];
    const removals: Removal[] = [];

    for (const { place: table, writes } of this.#tables.values()) {
      writes.forEach((row, id) => {
        if (row === null) removals.push({ table, column: "id", value: id });
        else if (!this.#isErased(row)) puts.push({ table, row });
      });
      for (const value of this.#erased) removals.push({ table, column: "root", value });
    }
    return { puts, removals };
  }

  get<Shape extends Row>(table: TableShape<Shape>, id: string): Promise<Shape | undefined> {
    const { place, writes, earlier } = this.#tableOf(table);
    const row = writes.has(id) ? writes.get(id) : earlier?.get(id);

    if (row !== undefined) return Promise.resolve(this.#unlessGone(row));
    return this.#views.select<Row>(place, { where: { id } }).then(([stored]) => this.#unlessGone(stored));
  }

  put<Shape extends Row>(table: TableShape<Shape>, row: Shape): void {
    this.#tableOf(table).writes.set(row.id, row);
  }

  delete(table: TableShape, id: string): void {
    this.#tableOf(table).writes.set(id, null);
  }

  /** Removes a tree's rows from every table, whether they are stored or only in this batch. */
  erase(root: string): void {
    this.#erased.add(root);
  }

  #unlessGone<Shape>(row: Row | null | undefined): Shape | undefined {
    return row && !this.#isErased(row) ? (row as Shape) : undefined;
  }

  #isErased(row: Row): boolean {
    return this.#erased.size > 0 && this.#erased.has(Reflect.get(row, "root"));
  }

  #tableOf({ name }: TableShape): Staged {
    const staged = this.#tables.get(name);
    if (!staged) throw new Error(`"${name}" is not one of the projection's tables`);
    return staged;
  }
}
