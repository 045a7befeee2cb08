import { Problem } from "../../commands/problem.ts";
import type { Cancel, Clock } from "../../infra/clock/port.ts";
import type { Logger } from "../logging/logger.ts";
import { changedBetween, type Stamps, stampsOf } from "../project/folder/stamps.ts";
import type { Project } from "../project/project.ts";

/** How often a host looks at its folder, in milliseconds. */
const INTERVAL = 1000;

interface Parts {
  project: Project;
  clock: Clock;
  logger: Logger;
  /** `changed` are the files whose code must be read afresh. It rejects if this process could not go on with it. */
  load(changed: string[]): Promise<Project>;
}

/** Puts the folder's definitions, as they are now, in place of those that a live process has. */
export class Reloader {
  readonly #parts: Parts;
  readonly #listeners: (() => unknown)[] = [];
  #stamps: Stamps;
  #turn: Promise<unknown> = Promise.resolve();
  #cancel: Cancel | undefined;
  #isClosed = false;

  /** `stamps` are from before the project was loaded, so that no change in between is missed. */
  constructor(stamps: Stamps, parts: Parts) {
    this.#stamps = stamps;
    this.#parts = parts;
  }

  /** Listeners are called in order, once the project has its new definitions. */
  onReload(listener: () => unknown): void {
    this.#listeners.push(listener);
  }

  /** All or nothing: it rejects with a `Problem`, and keeps what it had, if anything is newly broken. */
  reload(): Promise<void> {
    const turn = this.#turn.then(() => this.#reload());
    this.#turn = turn.catch(() => {});
    return turn;
  }

  watch(): void {
    const { project, clock, logger } = this.#parts;

    const look = async (): Promise<void> => {
      if (changedBetween(this.#stamps, stampsOf(project.dir)).length > 0) {
        await this.reload().catch((error) => logger.warn({ error }, "the folder has changed, and was not reloaded"));
      }
      if (!this.#isClosed) this.watch();
    };
    this.#cancel = clock.after(INTERVAL, () => void look(), { background: true });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#cancel?.();
    await this.#turn;
  }

  async #reload(): Promise<void> {
    const { project, logger, load } = this.#parts;
    if (this.#isClosed) return;

    const stamps = stampsOf(project.dir);
    const changed = changedBetween(this.#stamps, stamps);
    this.#stamps = stamps;

    const next = await load(changed);
    const flaws = next.warnings.filter((warning) => !project.warnings.includes(warning));
    if (flaws.length > 0) throw new Problem("invalid", `Nothing was reloaded.\n${flaws.join("\n")}`);

    project.adopt(next);
    for (const listener of this.#listeners) {
      try {
        await listener();
      } catch (error) {
        logger.error({ error }, "a part of this process did not take up the new definitions");
      }
    }
    logger.info({ changed: changed.slice(0, 20) }, "reloaded");
  }
}
