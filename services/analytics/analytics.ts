import { Problem } from "../../commands/problem.ts";
import type { Effort, Views } from "../../infra/views/port.ts";
import { CORE } from "../projections/core.ts";
import { dropDrafts } from "../projections/drafts.ts";
import type { Projector } from "../projections/projector.ts";
import type { Indexer } from "../search/indexer.ts";

export type RunQuery = { limit?: number };
export type StatsQuery = Record<string, never>;
export type Stats = Record<string, never>;
export type SqlRow = Record<string, unknown>;

const THOROUGH: Effort = { patience: 15_000, mostBytes: Number.POSITIVE_INFINITY };

interface Parts {
  projector: Projector;
  indexer: Indexer;
  views: Views;
}

/** Questions over all runs at once, and the upkeep of the views that answer them. */
export class Analytics {
  readonly #parts: Parts;

  constructor(parts: Parts) {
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

  /** Resolves once no view, Troupe's or a user's, holds anything of the trees whose tombstones are in the log. */
  async scour(): Promise<void> {
    const { projector, views } = this.#parts;

    await projector.catchUp();
    await dropDrafts(views);
    for (const stored of await views.stored()) if (stored.name !== CORE.name) await views.drop(stored);

    if (await views.purge(THOROUGH)) return;
    throw new Problem("busy", "A program is reading views.db, which keeps erased text on disk. End it, and try again.");
  }

  async close(): Promise<void> {}
}
