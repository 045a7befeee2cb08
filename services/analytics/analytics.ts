import { Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import type { Cell, Effort } from "../../infra/views/port.ts";
import type { Project } from "../project/project.ts";
import { CORE } from "../projections/core.ts";
import { dropDrafts } from "../projections/drafts.ts";
import type { Projector } from "../projections/projector.ts";
import type { TableParts } from "../projections/tables.ts";
import type { Indexer } from "../search/indexer.ts";
import type { PluginView } from "./plugin-view.ts";
import type { SqlRows } from "./sql.ts";
import type { Stats, StatsQuery } from "./stats.ts";
import type { TrendBucket, TrendSpan } from "./trends.ts";

export type { RunQuery } from "../runs/listing.ts";
export type { SqlRow, SqlRows } from "./sql.ts";
export type { Stats, StatsQuery } from "./stats.ts";

const THOROUGH: Effort = { patience: 15_000, mostBytes: Number.POSITIVE_INFINITY };
/** It reads every call of its period, so it has longer than a user's query. */
const STATS_TIME = 120_000;

interface Parts extends Omit<TableParts, "isKeeper"> {
  project: Project;
  projector: Projector;
  indexer: Indexer;
}

/** Questions over all runs at once, and the upkeep of the views that answer them. Its parts load when first used. */
export class Analytics {
  readonly #parts: Parts;
  #isKeptUp = false;
  #loaded: Promise<PluginView[]> | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Keeps users' views up while nobody is asking, as a host does. Otherwise each catches up when it is read. */
  async keepUp(): Promise<void> {
    this.#isKeptUp = true;
    for (const view of await this.#pluginViews()) view.keepUp(() => this.#parts.projector.isKeeper);
  }

  /** Takes up the project's projections as they are now. */
  async refresh(): Promise<void> {
    await this.close();
    this.#loaded = undefined;
    if (this.#isKeptUp) await this.keepUp();
  }

  async stats(query: StatsQuery): Promise<Stats[]> {
    const { statsOf, statsSql } = await import("./stats.ts");
    const { text, values } = statsSql(query, this.#parts.clock.now());

    return (await this.#survey(text, values)).map(statsOf);
  }

  async trends(span: TrendSpan): Promise<TrendBucket[]> {
    const { text, read } = (await import("./trends.ts")).trendsOver(span, this.#parts.clock.now());
    return read(await this.#survey(text, []));
  }

  /** With no text, it lists the tables and their columns. */
  async sql(text: string, given: unknown[]): Promise<SqlRows> {
    const { projector, views } = this.#parts;
    const { catalogueOf, checkedSql, LIMITS, rowsOf } = await import("./sql.ts");
    const { query, values } = checkedSql(text, given);
    const plugins = await this.#pluginViews();

    if (query.trim() === "") {
      const stored = await views.stored();
      const schemas = new Map([...stored, ...plugins.map(({ schema }) => schema)].map((each) => [each.name, each]));
      return rowsOf(catalogueOf([...schemas.values()]));
    }

    await projector.catchUp();

    return projector.read(async () => {
      for (const view of plugins) if (view.isNamedIn(query)) await view.catchUp();
      return rowsOf(await views.query(query, values, LIMITS));
    });
  }

  /** One view by its name, or all. One that fails does not keep the others from being made. */
  async rebuild(name?: string): Promise<void> {
    const { projector, indexer } = this.#parts;
    const all = new Map<string, { rebuild(): Promise<void> }>([
      [CORE.name, projector],
      ["search", indexer],
      ...(await this.#pluginViews()).map((view) => [view.schema.name, view] as const),
    ]);

    if (name !== undefined && !all.has(name)) {
      throw new Problem("invalid", `There is no view "${name}".${suggest(String(name), [...all.keys()])}`);
    }

    const errors: unknown[] = [];
    for (const [each, view] of all)
      if ((name ?? each) === each) await view.rebuild().catch((error) => errors.push(error));
    if (errors.length > 0) throw errors[0];
  }

  /** Resolves once no view, Troupe's or a user's, holds anything of the trees whose tombstones are in the log. */
  async scour(): Promise<void> {
    const { projector, views } = this.#parts;
    const plugins = await this.#pluginViews();

    await projector.catchUp();
    await dropDrafts(views);

    // What cannot be made again here is dropped, and made by whoever next has its code.
    for (const stored of (await views.stored()).filter(({ name }) => name !== CORE.name)) {
      const view = plugins.find(({ schema }) => schema.name === stored.name);
      await (view ? view.catchUp().catch(() => views.drop(stored)) : views.drop(stored));
    }

    if (await views.purge(THOROUGH)) return;
    throw new Problem("busy", "A program is reading views.db, which keeps erased text on disk. End it, and try again.");
  }

  async close(): Promise<void> {
    for (const view of (await this.#loaded) ?? []) await view.close();
  }

  async #survey(text: string, values: Cell[]): Promise<Cell[][]> {
    const { projector, views } = this.#parts;
    const { LIMITS } = await import("./sql.ts");

    await projector.catchUp();
    return (await projector.read(() => views.query(text, values, { ...LIMITS, milliseconds: STATS_TIME }))).rows;
  }

  async #pluginViews(): Promise<PluginView[]> {
    const { all } = this.#parts.project.projections;
    if (all.length === 0) return [];

    this.#loaded ??= import("./plugin-view.ts").then(({ PluginView }) =>
      all.map((definition) => new PluginView(definition, this.#parts)),
    );
    return this.#loaded;
  }
}
