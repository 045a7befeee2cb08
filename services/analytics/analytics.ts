import type { Projector } from "../projections/projector.ts";
import type { Indexer } from "../search/indexer.ts";

export type RunQuery = { limit?: number };
export type StatsQuery = Record<string, never>;
export type Stats = Record<string, never>;
export type SqlRow = Record<string, unknown>;

/** Questions over all runs at once, and the upkeep of the views that answer them. */
export class Analytics {
  readonly #parts: { projector: Projector; indexer: Indexer };

  constructor(parts: { projector: Projector; indexer: Indexer }) {
    this.#parts = parts;
  }

  stats(_query: StatsQuery): Promise<Stats[]> {
    throw new Error("not built");
  }

  sql(_text: string, _values: unknown[]): Promise<SqlRow[]> {
    throw new Error("not built");
  }

  async rebuild(_view?: string): Promise<void> {
    await this.#parts.projector.rebuild();
    await this.#parts.indexer.rebuild();
  }

  async close(): Promise<void> {}
}
