import { Problem } from "../../commands/problem.ts";
import type { Logged, Position } from "../../events/commit.ts";
import type { Cancel, Clock } from "../../infra/clock/port.ts";
import { type Log, START } from "../../infra/log/port.ts";
import type { Logger } from "../logging/logger.ts";

/** How far a copy may trail the log while nobody is asking, in milliseconds. */
const LAG = 500;
/** A copy that is damaged again and again is on a bad disk. */
const MOST_REMAKES = 3;

/** Something that is made from the log, and can be made again. */
export interface Copy {
  name: string;
  /** Makes it, afresh unless it was made from this log by this version of the code. */
  prepare(logId: string): Promise<void>;
  reset(): Promise<void>;
  checkpoint(): Promise<Position>;
  /** How often it has been found damaged, and begun again empty. */
  remakes(): number;
  /** Takes in a page and moves the checkpoint. False if another writer has moved it first. */
  take(from: Position, to: Position, page: Logged[]): Promise<boolean>;
}

export interface TrackerParts {
  log: Log;
  clock: Clock;
  logger: Logger;
  /** Whether it falls to this process to keep the copy up while nobody is asking. */
  isKeeper(): boolean;
}

/** Keeps a copy up with the log, off the write path. Any number of processes may do so at once. */
export class Tracker {
  readonly #parts: TrackerParts;
  readonly #copy: Copy;
  #running: Promise<void> = Promise.resolve();
  #next: Promise<void> | undefined;
  /** The copy's `remakes` when it was last brought up to date. */
  #filled = 0;
  #cancel: Cancel | undefined;
  #stopWatching: (() => void) | undefined;

  constructor(parts: TrackerParts, copy: Copy) {
    this.#parts = parts;
    this.#copy = copy;
  }

  get isKeeper(): boolean {
    return this.#parts.isKeeper();
  }

  async start(): Promise<void> {
    const { log } = this.#parts;
    await this.#copy.prepare(log.id);

    // The log has been restored from a backup. The head is read last, since others may be writing.
    const checkpoint = await this.#copy.checkpoint();
    if (checkpoint !== START && checkpoint > (await log.head())) await this.#copy.reset();

    this.#stopWatching = log.watch(() => this.#schedule());
  }

  /** Resolves once the copy holds every commit that was in the log when it was called. */
  catchUp(): Promise<void> {
    // A pass that is under way may have read too early, so callers share the one after it.
    this.#next ??= this.#running.then(() => {
      const pass = this.#acrossRemakes(() => this.#pass());
      this.#next = undefined;
      this.#running = pass.catch(() => {});
      return pass;
    });

    return this.#next;
  }

  /** A copy that has begun again is filled first, so that nobody takes its emptiness for the truth. */
  read<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#acrossRemakes(() => (this.#filled === this.#copy.remakes() ? work() : this.catchUp().then(work)));
  }

  /** Catches up, unless that is another process's duty. */
  async keepUp(): Promise<void> {
    if (this.isKeeper) await this.catchUp();
  }

  /** The age, in milliseconds, of the oldest commit that the copy lacks. */
  async lag(): Promise<number> {
    const { log, clock } = this.#parts;
    const [oldest] = await log.readAll(await this.#copy.checkpoint());
    return oldest ? Math.max(0, clock.now() - oldest.at) : 0;
  }

  async rebuild(): Promise<void> {
    await this.#running;
    await this.#copy.reset();
    await this.catchUp();
  }

  /** Leaves the copy complete, for whoever reads it next. */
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
    return this.keepUp().catch((error) => this.#parts.logger.warn({ error }, `${this.#copy.name} fell behind the log`));
  }

  /** Whatever work gave or threw while the copy was being replaced under it counts for nothing. */
  async #acrossRemakes<Result>(work: () => Promise<Result>): Promise<Result> {
    for (let tries = 0; tries <= MOST_REMAKES; tries++) {
      const before = this.#copy.remakes();

      try {
        const result = await work();
        if (this.#copy.remakes() === before) return result;
      } catch (error) {
        if (this.#copy.remakes() === before) throw error;
      }
      this.#parts.logger.warn({}, `${this.#copy.name} had been damaged, and will be made again from the log`);
    }
    throw new Problem("storage", `Troupe keeps finding ${this.#copy.name} damaged. Check the disk, and try again.`);
  }

  async #pass(): Promise<void> {
    const { log } = this.#parts;
    const remakes = this.#copy.remakes();

    // A busy log never runs out, so a pass ends at the head that it began with.
    const [head, start] = await Promise.all([log.head(), this.#copy.checkpoint()]);

    for (let from = start; from < head; ) {
      const page = await log.readAll(from);
      const to = page.at(-1)?.position;
      if (to === undefined) break;

      // Losing the race means that another process wrote the same.
      from = (await this.#copy.take(from, to, page)) ? to : await this.#copy.checkpoint();
    }
    this.#filled = remakes;
  }
}
