import type { Position } from "../../events/commit.ts";
import type { Query, Row, TableShape, Views } from "../../infra/views/port.ts";
import type { Decoder } from "../kernel/codec.ts";
import { Batch, type Projection } from "./projection.ts";
import { type Copy, Tracker, type TrackerParts } from "./tracker.ts";

interface Parts extends TrackerParts {
  views: Views;
  decoder: Decoder;
}

/** Keeps one projection's tables up with the log, and reads them. */
export class Projector extends Tracker {
  readonly #views: Views;

  constructor(parts: Parts, projection: Projection) {
    super(parts, tablesOf(projection, parts));
    this.#views = parts.views;
  }

  select<Shape extends Row>(table: TableShape<Shape>, query: Query<Shape>): Promise<Shape[]> {
    return this.#views.select(table, query);
  }
}

function tablesOf(projection: Projection, { views, decoder }: Parts): Copy {
  let written: { to: Position; batch: Batch } | undefined;

  return {
    name: "the views",
    prepare: (logId) => views.prepare(projection, `${logId} ${projection.version}`),
    reset: () => views.reset(projection),
    checkpoint: () => views.checkpoint(projection),

    async take(from, to, page) {
      const batch = new Batch(views, written?.to === from ? written.batch : undefined);
      written = undefined;

      for (const stored of page) {
        const commit = await decoder.read(stored);
        for (const fold of projection.folds) await fold(commit, batch);
      }

      if (await views.write(projection, from, to, batch.puts)) written = { to, batch };
      return written !== undefined;
    },
  };
}
