import type { Position } from "../../events/commit.ts";
import type { Envelope } from "../../events/envelope.ts";
import { type Cancel, type Clock, isRecent, sleep } from "../../infra/clock/port.ts";
import type { Cluster, FeedEnd } from "../../infra/cluster/port.ts";
import { ERASED, type Log, START } from "../../infra/log/port.ts";
import type { Decoder } from "../kernel/codec.ts";
import type { Logger } from "../logging/logger.ts";
import { Cursor } from "../runs/cursor.ts";

/** How long the feed is trusted to end where this relay left it. Another relay takes longer to be elected. */
const TRUSTED_FOR = 1000;
const MOST_AT_ONCE = 50;
/** While commits come faster than it publishes them, it lets them gather for this long. Small pages cost the most. */
const GATHER_FOR = 10;

interface Parts {
  cluster: Cluster;
  log: Log;
  decoder: Decoder;
  clock: Clock;
  logger: Logger;
}

interface Place {
  end: FeedEnd;
  cursor: Cursor;
  checkedAt: number;
}

/**
 * Publishes the log's events, on whichever host leads. It keeps no checkpoint but the feed itself, so a feed
 * that was wiped is filled again, and a second relay can only be turned down.
 */
export class Relay {
  readonly #parts: Parts;
  readonly #leads: () => boolean;
  readonly #stopWatching: () => void;
  #place: Place | undefined;
  /** The last commit that it has been told of. Each tick forgets it, and reads until there is no more. */
  #goal: Position | undefined;
  #running: Promise<void> | undefined;
  #isWanted = false;
  #isFailing = false;
  #cancel: Cancel | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#leads = parts.cluster.stand("relay");
    this.#stopWatching = parts.log.watch(({ position }) => {
      this.#goal = position;
      if (!this.#isFailing) this.#wake();
    });
    this.#tick();
  }

  /** The last host to leave publishes what it committed. */
  async close(): Promise<void> {
    this.#stopWatching();
    this.#cancel?.();
    this.#goal = undefined;
    this.#wake();
    while (this.#running) await this.#running;
  }

  #tick(): void {
    this.#cancel = this.#parts.clock.after(TRUSTED_FOR, () => this.#tick(), { background: true });
    this.#goal = undefined;
    this.#wake();
  }

  #wake(): void {
    this.#isWanted = true;
    this.#running ??= this.#run().finally(() => {
      this.#running = undefined;
      if (this.#isWanted) this.#wake();
    });
  }

  async #run(): Promise<void> {
    const goal = this.#goal;
    this.#isWanted = false;

    try {
      while (this.#leads() && (await this.#publishPage(goal)));
      if (this.#isWanted) await sleep(this.#parts.clock, GATHER_FOR);
      this.#isFailing = false;
    } catch (error) {
      if (!this.#isFailing) this.#parts.logger.warn({ error }, "events are not being published");
      this.#isFailing = true;
      this.#isWanted = false;
      this.#place = undefined;
    }
  }

  async #publishPage(goal: Position | undefined): Promise<boolean> {
    const place = await this.#currentPlace();
    if (goal !== undefined && goal <= (place.cursor.commit ?? START)) return false;

    const page = await place.cursor.nextPage();
    if (!page) return false;

    for await (const events of batchesOf(page)) place.end = await this.#publish(place.end, events);
    return true;
  }

  /** It may have published a tree's events just after they were erased, so it clears them before the tombstone. */
  async #publish(end: FeedEnd, events: Envelope[]): Promise<FeedEnd> {
    const { feed } = this.#parts.cluster;

    for (const { type, stream } of events) if (type === ERASED) await feed.erase(stream);
    return feed.extend(end, events);
  }

  async #currentPlace(): Promise<Place> {
    const { cluster, log, clock } = this.#parts;
    const known = this.#place;
    if (known && isRecent(known.checkedAt, clock.now(), TRUSTED_FOR)) return known;

    const end = await cluster.feed.end(log.id);
    const cursor = known?.end.position === end.position ? known.cursor : new Cursor(this.#parts, end.position);

    this.#place = { end, cursor, checkedAt: clock.now() };
    return this.#place;
  }
}

async function* batchesOf(events: AsyncIterable<Envelope>): AsyncGenerator<Envelope[]> {
  const batch: Envelope[] = [];

  for await (const event of events) if (batch.push(event) === MOST_AT_ONCE) yield batch.splice(0);
  if (batch.length > 0) yield batch;
}
