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

/** Folds that depend on nothing but the commits and their own rows, so that a rebuild gives the same tables. */
export interface Projection extends ViewSchema {
  /** Raise it when a table or a fold changes, and the tables are made again. */
  version: number;
  folds: RowFold[];
}

/** Holds the writes of one page of commits, so that a row which changes often is stored once. */
export class Batch implements Rows {
  readonly #views: Views;
  /** Where each of the projection's tables is stored, by its name. */
  readonly #places: Map<string, TableShape>;
  readonly #puts = new Map<string, Put>();
  readonly #deleted = new Map<string, Removal>();
  readonly #erased = new Set<string>();
  readonly #earlier: ReadonlyMap<string, Put> | undefined;

  /** `previous` is the batch that was stored last. The rows that it wrote are the likeliest to change again. */
  constructor(views: Views, projection: ViewSchema, place: ViewSchema, previous: Batch | undefined) {
    this.#views = views;
    this.#places = new Map(projection.tables.map((table, at) => [table.name, place.tables[at] ?? table]));
    this.#earlier = previous ? previous.#puts : undefined;
  }

  get puts(): Put[] {
    return [...this.#puts.values()].filter(({ row }) => !this.#isErased(row));
  }

  get removals(): Removal[] {
    const ofRoot = (value: string): Removal[] =>
      [...this.#places.values()].map((table) => ({ table, column: "root", value }));

    return [...this.#deleted.values(), ...[...this.#erased].flatMap(ofRoot)];
  }

  async get<Shape extends Row>(table: TableShape<Shape>, id: string): Promise<Shape | undefined> {
    const key = `${table.name} ${id}`;
    if (this.#deleted.has(key)) return undefined;

    const put = this.#puts.get(key) ?? this.#earlier?.get(key);
    const row = put ? put.row : (await this.#views.select<Row>(this.#placeOf(table), { where: { id } }))[0];
    return row && !this.#isErased(row) ? (row as Shape) : undefined;
  }

  put<Shape extends Row>(table: TableShape<Shape>, row: Shape): void {
    const key = `${table.name} ${row.id}`;

    this.#deleted.delete(key);
    this.#puts.set(key, { table: this.#placeOf(table), row });
  }

  delete(table: TableShape, id: string): void {
    const key = `${table.name} ${id}`;

    this.#puts.delete(key);
    this.#deleted.set(key, { table: this.#placeOf(table), column: "id", value: id });
  }

  /** Removes a tree's rows from every table, whether they are stored or only in this batch. */
  erase(root: string): void {
    this.#erased.add(root);
  }

  #isErased(row: Row): boolean {
    return this.#erased.size > 0 && this.#erased.has(Reflect.get(row, "root"));
  }

  #placeOf(table: TableShape): TableShape {
    return this.#places.get(table.name) ?? table;
  }
}
