import type { Position } from "../../events/commit.ts";

/** Every row has a text `id`, which is its key. */
export interface Row {
  id: string;
}

export interface TableShape<Shape extends Row = Row> {
  name: string;
  columns: Record<Exclude<keyof Shape, "id">, "text" | "integer" | "real" | "json">;
  indexes: string[][];
}

/**
 * A table seen with one more JSON column, which gathers values from the rows of another. A list that grows is
 * stored an item to a row, or each new item would write the whole of it again.
 */
export interface Gathering {
  name: string;
  table: string;
  column: string;
  from: { table: string; by: string; order: string; value: string };
}

/** Tables that are written together, under one checkpoint. */
export interface ViewSchema {
  name: string;
  tables: TableShape[];
  gatherings: Gathering[];
}

/** All that is given must hold. `contains` ignores the case of A to Z. */
export interface Test {
  atLeast?: number;
  atMost?: number;
  contains?: string;
  isSet?: true;
}

export interface Query<Shape> {
  where?: { [Column in keyof Shape]?: string | number | null | Test };
  /** At least one of these columns must pass its test too. */
  either?: { [Column in keyof Shape]?: Test };
  orderBy?: keyof Shape & string;
  /** Settles the ties of `orderBy`. */
  thenBy?: keyof Shape & string;
  /** Only the rows that follow this one in that order. */
  after?: Shape;
  descending?: boolean;
  limit?: number;
}

export interface Put {
  table: TableShape;
  row: Row;
}

/** Every row whose column has this value. */
export interface Removal {
  table: TableShape;
  column: string;
  value: string;
}

export type Cell = string | number | boolean | null;

/** JSON comes as text. */
export interface Answer {
  columns: string[];
  rows: Cell[][];
}

/** A query that passes any of these gives an error, and never a part of its answer. */
export interface Limits {
  rows: number;
  bytes: number;
  milliseconds: number;
}

export interface Effort {
  /** How long to wait for readers, in milliseconds. */
  patience: number;
  /** A file of more bytes than this is not written afresh, and may keep scraps of removed rows. */
  mostBytes: number;
}

/** Tables made from the log. They can be thrown away at any time. Outages are met as the log meets them. */
export interface Views {
  /** Whether every host of a cluster sees these same tables, so that one can write for all. */
  readonly isShared: boolean;

  /** How often it has been found damaged, and begun again empty. What was read across a change may lack rows. */
  readonly remakes?: number;

  /** Makes the tables, afresh unless they were made for the same `source` and in the same shape. */
  prepare(schema: ViewSchema, source: string): Promise<void>;

  /** Empties the tables, and puts the checkpoint back to the start. */
  reset(schema: ViewSchema): Promise<void>;

  checkpoint(schema: ViewSchema): Promise<Position>;

  /** Removes rows, stores rows and moves the checkpoint in one transaction, unless another writer has moved it first. */
  write(schema: ViewSchema, from: Position, to: Position, puts: Put[], removals?: Removal[]): Promise<boolean>;

  /** All that has been prepared and not dropped, by any process. */
  stored(): Promise<ViewSchema[]>;

  /** Drops the tables and the checkpoint, if they are there. */
  drop(schema: ViewSchema): Promise<void>;

  /**
   * Gives a draft's tables and checkpoint to a schema, in place of its own, in one transaction. False if it
   * cannot be done just now, as when the draft is behind. It rejects if either has been dropped.
   */
  replace(schema: ViewSchema, draft: ViewSchema): Promise<boolean>;

  /** Clears removed text from files of this machine. False if a reader still held it when patience ran out. */
  purge(effort: Effort): Promise<boolean>;

  select<Shape extends Row>(table: TableShape<Shape>, query: Query<Shape>): Promise<Shape[]>;

  /** Runs one statement that nobody has vouched for, with `$1` for its first value. It can read the views, and no more. */
  query(text: string, values: Cell[], limits: Limits): Promise<Answer>;

  close(): Promise<void>;
}
