import type { Position } from "../../events/commit.ts";
import type { Cancel, Clock } from "../../infra/clock/port.ts";
import { type Log, START } from "../../infra/log/port.ts";
import type { Query, Row, TableShape, Views } from "../../infra/views/port.ts";
import type { Decoder } from "../kernel/codec.ts";
import type { Logger } from "../logging/logger.ts";
import { Batch, type Projection } from "./projection.ts";

/** How far the tables may trail the log while nobody is asking, in milliseconds. */
const LAG = 500;

interface Parts {
  log: Log;
  views: Views;
  decoder: Decoder;
  clock: Clock;
  logger: Logger;
  /** Whether it falls to this process to keep the tables up while nobody is asking. */
  isKeeper(): boolean;
}

/** Keeps one projection up with the log, off the write path. Any number of processes may do so at once. */
export class Projector {
  readonly #parts: Parts;
  readonly #projection: Projection;
  #running: Promise<void> = Promise.resolve();
  #next: Promise<void> | undefined;
  #written: { to: Position; batch: Batch } | undefined;
  #cancel: Cancel | undefined;
  #stopWatching: (() => void) | undefined;

  constructor(parts: Parts, projection: Projection) {
    this.#parts = parts;
    this.#projection = projection;
  }

  async start(): Promise<void> {
    const { log, views } = this.#parts;

    await views.prepare(this.#projection, `${log.id} ${this.#projection.version}`);

    // The log has been restored from a backup. The head is read last, since others may be writing.
    const checkpoint = await views.checkpoint(this.#projection);
    if (checkpoint !== START && checkpoint > (await log.head())) await views.reset(this.#projection);

    this.#stopWatching = log.watch(() => this.#schedule());
  }

  /** Resolves once the tables hold every commit that was in the log when it was called. */
  catchUp(): Promise<void> {
    // A pass that is under way may have read too early, so callers share the one after it.
    this.#next ??= this.#running.then(() => {
      const pass = this.#pass();
      this.#next = undefined;
      this.#running = pass.catch(() => {});
      return pass;
    });

    return this.#next;
  }

  /** Catches up, unless that is another process's duty. */
  async keepUp(): Promise<void> {
    if (this.#parts.isKeeper()) await this.catchUp();
  }

  select<Shape extends Row>(table: TableShape<Shape>, query: Query<Shape>): Promise<Shape[]> {
    return this.#parts.views.select(table, query);
  }

  async rebuild(): Promise<void> {
    await this.#running;
    await this.#parts.views.reset(this.#projection);
    await this.catchUp();
  }

  /** Leaves the tables complete, for whoever reads them with SQL. */
  async close(): Promise<void> {
    this.#stopWatching?.();
    this.#cancel?.();
    await this.#keepUpQuietly();
  }

  #schedule(): void {
    const task = (): void => {
      this.#cancel = undefined;
      void this.#keepUpQuietly();
    };
    this.#cancel ??= this.#parts.clock.after(LAG, task, { background: true });
  }

  #keepUpQuietly(): Promise<void> {
    return this.keepUp().catch((error) => this.#parts.logger.warn({ error }, "the views are behind the log"));
  }

  async #pass(): Promise<void> {
    const { log, views, decoder } = this.#parts;

    // A busy log never runs out, so a pass ends at the head that it began with.
    const [head, start] = await Promise.all([log.head(), views.checkpoint(this.#projection)]);

    for (let from = start; from < head; ) {
      const page = await log.readAll(from);
      const to = page.at(-1)?.position;
      if (to === undefined) return;

      const batch = new Batch(views, this.#written?.to === from ? this.#written.batch : undefined);
      this.#written = undefined;

      for (const stored of page) {
        const commit = await decoder.read(stored);
        for (const fold of this.#projection.folds) await fold(commit, batch);
      }

      // Losing the race means that another process wrote the same rows.
      if (await views.write(this.#projection, from, to, batch.puts)) this.#written = { to, batch };
      from = this.#written?.to ?? (await views.checkpoint(this.#projection));
    }
  }
}
