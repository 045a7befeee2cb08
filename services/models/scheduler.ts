import type { Priority } from "../../events/run.ts";
import type { Cancel, Clock } from "../../infra/clock/port.ts";
import type { ProviderSettings } from "../project/settings/models.ts";

const MINUTE = 60_000;
const MOST_WAITING = 10_000;
/** When all are waiting, how many calls each gets for one of a run of low priority. */
const WEIGHTS: Record<Priority, number> = { low: 1, normal: 4, high: 16 };

export interface Ask {
  root: string;
  priority: Priority;
  tokens: number;
}

/** Leave to make one call. End it with the tokens that it used, or with none if it was not made after all. */
export type Pass = { end(tokens?: number): void };

interface Waiter extends Ask {
  /** Its place in line. */
  tag: number;
  resolve(pass: Pass): void;
}

/**
 * Holds one provider's calls to its limits. Each run's calls are spaced out in line by its priority, so a wide
 * run cannot crowd out the others, and the lowest still moves up with every call that is made.
 */
export class Scheduler {
  readonly #limits: ProviderSettings & { concurrency: number };
  readonly #clock: Clock;
  readonly #line: Waiter[] = [];
  /** The tag of each root's last call, while that lies ahead. */
  readonly #lastTags = new Map<string, number>();
  /** The calls of the last minute, oldest first. */
  readonly #recent = new Set<{ at: number; tokens: number }>();
  #served = 0;
  #running = 0;
  #cancel: Cancel | undefined;

  constructor(limits: ProviderSettings & { concurrency: number }, clock: Clock) {
    this.#limits = limits;
    this.#clock = clock;
  }

  /** Resolves with no pass if the line is full, or if `signal` aborts first. */
  enter(ask: Ask, signal: AbortSignal): Promise<Pass | undefined> {
    if (signal.aborted || this.#line.length >= (this.#limits.queue ?? MOST_WAITING)) return Promise.resolve(undefined);

    return new Promise((resolve) => {
      const tag = Math.max(this.#served, this.#lastTags.get(ask.root) ?? 0) + 1 / WEIGHTS[ask.priority];

      const leave = (): void => {
        this.#remove(waiter);
        resolve(undefined);
        this.#admit();
      };
      const admit = (pass: Pass): void => {
        signal.removeEventListener("abort", leave);
        resolve(pass);
      };
      const waiter = { ...ask, tag, resolve: admit };

      signal.addEventListener("abort", leave);
      this.#lastTags.set(ask.root, tag);
      this.#line.splice(this.#line.findLastIndex((other) => other.tag <= tag) + 1, 0, waiter);
      this.#admit();
    });
  }

  #remove(waiter: Waiter): void {
    this.#line.splice(this.#line.indexOf(waiter), 1);
    if (this.#lastTags.get(waiter.root) === waiter.tag) this.#lastTags.delete(waiter.root);
  }

  #admit(): void {
    this.#cancel?.();

    for (let [next] = this.#line; next && this.#running < this.#limits.concurrency; [next] = this.#line) {
      const wait = this.#waitFor(next.tokens);
      if (wait > 0) {
        this.#cancel = this.#clock.after(wait, () => this.#admit());
        return;
      }

      this.#remove(next);
      this.#served = next.tag;
      next.resolve(this.#begin(next.tokens));
    }
  }

  #begin(tokens: number): Pass {
    const { requests_per_minute, tokens_per_minute } = this.#limits;
    const call = { at: this.#clock.now(), tokens };

    this.#running++;
    if (requests_per_minute ?? tokens_per_minute) this.#recent.add(call);

    return {
      end: (used) => {
        if (used === undefined) this.#recent.delete(call);
        else call.tokens = used;

        this.#running--;
        this.#admit();
      },
    };
  }

  /** A call that is larger than a whole minute's tokens goes alone. */
  #waitFor(tokens: number): number {
    const { requests_per_minute: requests = Infinity, tokens_per_minute: allowance = Infinity } = this.#limits;
    const now = this.#clock.now();
    let used = tokens;

    for (const call of this.#recent) {
      // The clock may have been set back.
      call.at = Math.min(call.at, now);
      if (call.at + MINUTE <= now) this.#recent.delete(call);
      else used += call.tokens;
    }

    const [oldest] = this.#recent;
    return oldest && (this.#recent.size >= requests || used > allowance) ? oldest.at + MINUTE - now : 0;
  }
}
