import type { Logged } from "../../events/commit.ts";
import type { BareEvent } from "../../events/envelope.ts";
import type { Put, Row, TableShape, ViewSchema, Views } from "../../infra/views/port.ts";

/** The tables as a fold sees them: with its own earlier writes in place. */
export interface Rows {
  get<Shape extends Row>(table: TableShape<Shape>, id: string): Promise<Shape | undefined>;
  put<Shape extends Row>(table: TableShape<Shape>, row: Shape): void;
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
  readonly #puts = new Map<string, Put>();
  readonly #earlier: ReadonlyMap<string, Put> | undefined;

  /** `previous` is the batch that was stored last. The rows that it wrote are the likeliest to change again. */
  constructor(views: Views, previous: Batch | undefined) {
    this.#views = views;
    this.#earlier = previous ? previous.#puts : undefined;
  }

  get puts(): Put[] {
    return [...this.#puts.values()];
  }

  async get<Shape extends Row>(table: TableShape<Shape>, id: string): Promise<Shape | undefined> {
    const key = `${table.name} ${id}`;
    const put = this.#puts.get(key) ?? this.#earlier?.get(key);
    return (put ? put.row : (await this.#views.select<Row>(table, { where: { id } }))[0]) as Shape | undefined;
  }

  put<Shape extends Row>(table: TableShape<Shape>, row: Shape): void {
    this.#puts.set(`${table.name} ${row.id}`, { table, row });
  }
}
