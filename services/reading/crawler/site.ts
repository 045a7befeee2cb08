import { setMaxListeners } from "node:events";
import type { CrawlLimits } from "../../../events/document.ts";
import type { Clock } from "../../../infra/clock/port.ts";
import { Allowance } from "../bounds/allowance.ts";
import { MOST_BYTES, MOST_BYTES_IN_FLIGHT } from "../bounds/limits.ts";
import { Exchange } from "./exchange.ts";
import { Miss, missOfStatus } from "./miss.ts";
import { Pace } from "./pace.ts";
import { follow } from "./redirects.ts";
import { fetchRobots, type Robots } from "./robots.ts";

const ROBOTS_KEPT_MS = 10 * 60_000;

const inFlight = new Allowance(MOST_BYTES_IN_FLIGHT);

/** The terms of one call. */
export interface Visit {
  limits: CrawlLimits;
  signal: AbortSignal;
}

export interface Download {
  /** After redirects. */
  url: URL;
  bytes: Buffer;
  mediaType: string | undefined;
  robotsTag: string | undefined;
}

export function mostBytes({ limits }: Visit): number {
  return Math.min(Math.floor(limits.bytes), MOST_BYTES);
}

/** One origin. Every request to it passes through here, and so keeps to its robots.txt and its pace. */
export class Site {
  readonly origin: string;
  readonly #clock: Clock;
  readonly #pace: Pace;
  #robots: { rules: Promise<Robots>; until: number } | undefined;
  #downloads = 0;

  constructor(origin: string, clock: Clock) {
    this.origin = origin;
    this.#clock = clock;
    this.#pace = new Pace(clock);
  }

  /** Nothing would be lost by forgetting it. */
  get isStale(): boolean {
    return this.#downloads === 0 && this.#clock.now() >= (this.#robots?.until ?? 0);
  }

  /** Rejects with a `Miss`. The bytes count as in flight until `use` is done, so it must not download. */
  async download<Result>(url: URL, visit: Visit, use: (download: Download) => Promise<Result>): Promise<Result> {
    let exchange: Exchange | undefined;
    this.#downloads++;
    // The pages of a crawl may share a signal.
    setMaxListeners(0, visit.signal);

    try {
      exchange = await follow(url, (hop) => this.#askIfAllowed(hop, visit));
      return await receive(exchange, visit, use);
    } finally {
      exchange?.close();
      this.#downloads--;
    }
  }

  async #askIfAllowed(url: URL, { limits, signal }: Visit): Promise<Exchange> {
    signal.throwIfAborted();
    if (url.origin !== this.origin) throw new Miss("elsewhere", `Elsewhere: ${url.href} is not on ${this.origin}.`);

    const gap = 1000 / limits.rate;
    const robots = await unlessAborted(this.#rules(gap), signal);
    if (!robots.allows(url)) {
      throw new Miss("barred", `Disallowed: the site's robots.txt keeps crawlers from ${url.pathname}.`);
    }

    return this.#ask(url, Math.max(gap, robots.delay), signal);
  }

  async #ask(url: URL, gap: number, signal?: AbortSignal): Promise<Exchange> {
    await this.#pace.turn(gap, signal);
    return Exchange.open(url, this.#clock, signal);
  }

  /** Calls share one request, which none of them can cancel. A failure is not kept. */
  #rules(gap: number): Promise<Robots> {
    if (this.#robots && this.#clock.now() < this.#robots.until) return this.#robots.rules;

    const robots = { rules: fetchRobots(this.origin, (url) => this.#ask(url, gap)), until: Infinity };
    const keepFor = (milliseconds: number) => () => {
      robots.until = this.#clock.now() + milliseconds;
    };
    robots.rules.then(keepFor(ROBOTS_KEPT_MS), keepFor(0));

    this.#robots = robots;
    return robots.rules;
  }
}

function receive<Result>(
  exchange: Exchange,
  visit: Visit,
  use: (download: Download) => Promise<Result>,
): Promise<Result> {
  if (exchange.status >= 300) throw missOfStatus(exchange.status);

  return inFlight.spend(mostBytes(visit), visit.signal, async () =>
    use({
      url: exchange.url,
      bytes: await exchange.body(mostBytes(visit)),
      mediaType: exchange.header("content-type"),
      robotsTag: exchange.header("x-robots-tag"),
    }),
  );
}

function unlessAborted<Result>(promise: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);

    signal.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
