import type { Clock } from "../../../infra/clock/port.ts";
import { Rejection } from "./failures.ts";

/** So many seconds' worth may come at once. */
const BURST = 10;
const MOST_BUCKETS = 10_000;

/** A token bucket for each sender. */
export class Rates {
  readonly #clock: Clock;
  readonly #perSecond: number;
  /** When each will be full again. The least recently used comes first. */
  readonly #fullAt = new Map<string, number>();

  constructor(clock: Clock, perSecond: number) {
    this.#clock = clock;
    this.#perSecond = perSecond;
  }

  take(sender: string): void {
    const now = this.#clock.now();
    const cost = 1000 / this.#perSecond;

    // The upper bound is for a clock that has been set back.
    const owed = Math.min(Math.max(0, (this.#fullAt.get(sender) ?? now) - now), BURST * 1000);
    const isAllowed = owed + cost / 2 <= BURST * 1000;

    this.#fullAt.delete(sender);
    this.#fullAt.set(sender, now + owed + (isAllowed ? cost : 0));
    if (this.#fullAt.size > MOST_BUCKETS) this.#fullAt.delete(this.#fullAt.keys().next().value as string);

    if (isAllowed) return;
    const message = `Too many requests: the limit is ${this.#perSecond} a second. Slow down, or raise --rate.`;
    throw new Rejection(429, "busy", message, { "retry-after": "1" });
  }
}
