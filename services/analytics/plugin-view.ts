import { rootOf } from "../../events/address.ts";
import type { Logged, Position } from "../../events/commit.ts";
import { isTombstone, START } from "../../infra/log/port.ts";
import type { ViewSchema } from "../../infra/views/port.ts";
import type { ProjectionDefinition } from "../project/plugins/projections.ts";
import type { Projection } from "../projections/projection.ts";
import { rebuildOnce, yielding } from "../projections/rebuild.ts";
import { type TableParts, tablesOf } from "../projections/tables.ts";
import { erasedRoots } from "../projections/tombstones.ts";
import { type Copy, Tracker } from "../projections/tracker.ts";
import { projectionOf, Stopped } from "./plugin-fold.ts";

/**
 * Keeps a user's projection up with the log. Any of its rows may hold something of any run, so it is made again
 * when it meets a tombstone. That takes its checkpoint past all the tombstones so far, and so none counts twice.
 */
export class PluginView {
  readonly schema: Projection;
  readonly #parts: TableParts;
  readonly #tables: Copy;
  readonly #tracker: Tracker;
  #started: Promise<void> | undefined;
  #stopped: Stopped | undefined;
  #isKeeper = (): boolean => false;

  constructor(definition: ProjectionDefinition, parts: Omit<TableParts, "isKeeper">) {
    this.schema = projectionOf(definition, parts.clock);
    this.#parts = { ...parts, isKeeper: () => !this.#stopped && this.#isKeeper() };
    this.#tables = yielding(tablesOf(this.schema, this.#parts));

    this.#tracker = new Tracker(this.#parts, {
      name: `the projection "${definition.name}"`,
      prepare: () => this.#prepare(),
      reset: () => this.#tables.reset(),
      checkpoint: () => this.#checkpoint(),
      remakes: () => this.#tables.remakes(),
      take: (from, to, page) => this.#take(from, to, page),
    });
  }

  /** Whether a query may read any of its tables. */
  isNamedIn(query: string): boolean {
    return this.schema.tables.some(({ name }) => new RegExp(`\\b${name}\\b`, "i").test(query));
  }

  /** Follows the log from now on, whenever that falls to this process. Its trouble is only logged. */
  keepUp(isKeeper: () => boolean): void {
    this.#isKeeper = isKeeper;

    this.#start()
      .then(() => this.#tracker.keepUp())
      .catch((error) => this.#parts.logger.warn({ error }, `the projection "${this.schema.name}" fell behind the log`));
  }

  async catchUp(): Promise<void> {
    if (this.#stopped) throw this.#stopped;

    await this.#start();
    await this.#tracker.catchUp();
  }

  async rebuild(): Promise<void> {
    await this.#start();

    do await this.#checkpoint();
    while (!(await this.#remake()));

    this.#stopped = undefined;
  }

  /** It does not wait for the user's code. What a pass has not stored is folded again later. */
  async close(): Promise<void> {
    this.#isKeeper = () => false;

    await this.#started?.catch(() => {});
    await this.#tracker.close();
  }

  #start(): Promise<void> {
    this.#started ??= this.#tracker.start().catch((error: unknown) => {
      this.#started = undefined;
      throw error;
    });
    return this.#started;
  }

  /** A projection that was renamed has left its tables behind, under the names that this one wants. */
  async #prepare(): Promise<void> {
    const { views, log } = this.#parts;
    const isWanted = (table: { name: string }): boolean => this.schema.tables.some(({ name }) => name === table.name);

    for (const stored of await views.stored()) {
      if (stored.name !== this.schema.name && stored.tables.some(isWanted)) await views.drop(stored);
    }
    await this.#tables.prepare(log.id);
  }

  /** An erasure in a process that lacks the plugin drops the tables. */
  async #checkpoint(): Promise<Position> {
    const position = await this.#tables.checkpoint();

    if (position === START) await this.#prepare();
    return position;
  }

  async #take(from: Position, to: Position, page: Logged[]): Promise<boolean> {
    try {
      if (from !== START && !page.some(isTombstone)) return await this.#tables.take(from, to, page);

      await this.#remake();
      return false;
    } catch (error) {
      // The fold may have seen another writer's newer rows, or the tables may have been dropped under it.
      if ((await this.#tables.checkpoint()) !== from) return false;

      if (error instanceof Stopped) this.#stopped = error;
      throw error;
    }
  }

  /** An erased tree's commits may not have been deleted yet, so they are passed over by name. */
  async #remake(): Promise<boolean> {
    const erased = await erasedRoots(this.#parts.log);
    return rebuildOnce(this.schema, this.#parts, (draft) => this.#without(erased, draft));
  }

  #without(erased: ReadonlySet<string>, draft: ViewSchema): Copy {
    const tables = tablesOf(this.schema, this.#parts, draft);

    const take: Copy["take"] = async (from, to, page) => {
      const kept = page.filter(({ stream }) => !erased.has(rootOf(stream)));
      if (!kept.some(isTombstone)) return tables.take(from, to, kept);

      // A rebuild whose draft is dropped starts again.
      await this.#parts.views.drop(draft);
      throw new Error("a tree was erased after its commits were folded");
    };
    return { ...tables, take };
  }
}
