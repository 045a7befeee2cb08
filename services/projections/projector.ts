import type { Query, Row, TableShape, ViewSchema } from "../../infra/views/port.ts";
import type { Projection } from "./projection.ts";
import { rebuildOnce } from "./rebuild.ts";
import { type TableParts, tablesOf } from "./tables.ts";
import { type Copy, Tracker } from "./tracker.ts";

/** Keeps one of Troupe's own projections up with the log, and reads it. Each of its tables has a `root`. */
export class Projector extends Tracker {
  readonly #parts: TableParts;
  readonly #projection: Projection;

  constructor(parts: TableParts, projection: Projection) {
    super(parts, tablesOf(projection, parts));
    this.#parts = parts;
    this.#projection = projection;
  }

  select<Shape extends Row>(table: TableShape<Shape>, query: Query<Shape>): Promise<Shape[]> {
    return this.read(() => this.#parts.views.select(table, query));
  }

  /** Readers, in any process, see the old tables until the new ones have come at least as far. */
  override async rebuild(): Promise<void> {
    const copyIn = (draft: ViewSchema): Copy => tablesOf(this.#projection, this.#parts, draft);

    for (let isDone = false; !isDone; ) isDone = await rebuildOnce(this.#projection, this.#parts, copyIn);
  }
}
