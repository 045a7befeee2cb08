import type { Cancel } from "../../infra/clock/port.ts";
import { MARK, markStream } from "../migration/marks.ts";
import { ACTORS } from "../projections/actors.ts";
import type { Parts } from "./parts.ts";
import type { ForgetOptions, Forgettable, Forgotten } from "./target.ts";

export type { ForgetOptions, Forgettable, Forgotten };

/** In milliseconds. The first round of upkeep waits until the process has started. */
const UPKEEP = { first: 5000, every: 60_000 };
/** Tombstones come in bursts, and one clearing serves them all. */
const GATHER_FOR = 1000;

const forgetting = (): Promise<typeof import("./forgetting.ts")> => import("./forgetting.ts");

/**
 * Forgets on request. In a process that drives runs it also finishes what a crash cut off, applies the retention
 * setting, and clears its own folder of what was erased from another.
 */
export class Erasure {
  readonly #parts: Parts;
  readonly #isLogHere: boolean;
  /** Roots whose tombstones have been heard of, and whose traces may still be in this folder. */
  readonly #heard = new Set<string>();
  #turn: Promise<unknown> = Promise.resolve();
  #stopWatching: Cancel | undefined;
  #cancelUpkeep: Cancel | undefined;
  #cancelClearing: Cancel | undefined;
  #isUpkeepOwed = false;
  #isClosed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#isLogHere = !parts.project.settings.env.TROUPE_STORE;
    if (parts.drives === "none") return;

    this.#isUpkeepOwed = this.#isLogHere && !parts.views.isShared;
    this.#planUpkeep(UPKEEP.first);
    if (!this.#isLogHere) this.#stopWatching = parts.log.watch(({ stream, erases }) => erases && this.#hear(stream));
  }

  forget(target: Forgettable, options: ForgetOptions): Promise<Forgotten> {
    return this.#inTurn(async () => (await forgetting()).forget(target, options, this.#parts));
  }

  /** A command that ends before its first round of upkeep does it now, unless that would wait for a server. */
  async close(): Promise<void> {
    this.#isClosed = true;
    this.#stopWatching?.();
    this.#cancelUpkeep?.();
    this.#cancelClearing?.();

    if (this.#isUpkeepOwed) await this.#upkeep();
    await this.#turn;
  }

  #planUpkeep(delay: number): void {
    const round = async (): Promise<void> => {
      await this.#upkeep();
      if (!this.#isClosed) this.#planUpkeep(UPKEEP.every);
    };
    this.#cancelUpkeep = this.#parts.clock.after(delay, () => void round(), { background: true });
  }

  #upkeep(): Promise<void> {
    const { project, projector } = this.#parts;
    const { retention } = project.settings;
    this.#isUpkeepOwed = false;

    return this.#unasked(async () => {
      await projector.keepUp();
      const marks = await projector.select(ACTORS, { where: { kind: MARK } });
      const late = marks.filter(({ id, root }) => id !== root);
      const isCutOff = marks.some(({ id, state }) => id === markStream("erasure") && state);

      if (isCutOff || late.length > 0) await (await forgetting()).finish(late, this.#parts);
      if (retention !== undefined) await (await forgetting()).retain(retention, this.#parts);
    });
  }

  #hear(root: string): void {
    const clear = async (): Promise<void> => {
      const roots = [...this.#heard];
      this.#heard.clear();
      this.#cancelClearing = undefined;
      await (await forgetting()).clearFolder(roots, this.#parts);
    };

    this.#heard.add(root);
    this.#cancelClearing ??= this.#parts.clock.after(GATHER_FOR, () => void this.#unasked(clear), { background: true });
  }

  #unasked(work: () => Promise<void>): Promise<void> {
    return this.#inTurn(work).catch((error) => this.#parts.logger.warn({ error }, "an erasure is unfinished"));
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => {});
    return result;
  }
}
