import { type AllStreamSubscription, type RecordedEvent, streamNameFilter } from "@eventstore/db-client";
import type { Position } from "../../../events/commit.ts";
import { type Clock, pauseAfter, sleep } from "../../clock/port.ts";
import type { Notice } from "../port.ts";
import { ERASED } from "../port.ts";
import { watchdog } from "./calls.ts";
import type { Connection } from "./connection.ts";
import type { Link } from "./link.ts";
import type { Names } from "./names.ts";
import { positionOf, positionOfEvent, serverPosition } from "./positions.ts";
import { headerOf, noticeOf } from "./records.ts";

/** In milliseconds. A stalled subscription looks like a quiet one, so a quiet one is renewed. */
export const WATCH = { pauses: { first: 50, longest: 1000 }, quiet: 15_000 };

type Listener = (notice: Notice) => void;

/** One subscription for all listeners, taken up again from where it stopped, however it stopped. */
export class Watcher {
  readonly #connection: Connection;
  readonly #names: Names;
  readonly #clock: Clock;
  readonly #listeners = new Set<Listener>();
  /** Subscribing from the server's end would miss what is committed while the request is on its way. */
  #position: Position;
  #following: AbortController | undefined;
  #isClosed = false;

  constructor(connection: Connection, names: Names, clock: Clock, head: Position) {
    this.#connection = connection;
    this.#names = names;
    this.#clock = clock;
    this.#position = head;
  }

  watch(listener: Listener): () => void {
    this.#listeners.add(listener);

    if (!this.#following && !this.#isClosed) {
      this.#following = new AbortController();
      void this.#follow(this.#following.signal);
    }

    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) this.#stop();
    };
  }

  /** While nobody listens, this spares a later listener what is already past. */
  skipTo(position: Position): void {
    if (!this.#following) this.#advance(position);
  }

  close(): void {
    this.#isClosed = true;
    this.#stop();
  }

  #stop(): void {
    this.#following?.abort();
    this.#following = undefined;
  }

  async #follow(signal: AbortSignal): Promise<void> {
    for (let fruitless = 0; !signal.aborted; ) {
      const before = this.#position;

      // A failure has nobody to go to, and costs only time: the next subscription brings what was missed.
      await this.#connection.use((link) => this.#listen(link, signal)).catch(() => {});

      fruitless = this.#position === before ? fruitless + 1 : 0;
      await sleep(this.#clock, pauseAfter(fruitless, WATCH.pauses), signal);
    }
  }

  /** Settles when the subscription has ended, failed, fallen quiet or been stopped. */
  async #listen(link: Link, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;

    const subscription = this.#subscribe(link);
    let leave = (): void => {};
    const timer = watchdog(this.#clock, WATCH.quiet, () => leave());

    try {
      await new Promise<void>((resolve, reject) => {
        leave = () => resolve();
        signal.addEventListener("abort", leave);

        subscription.on("end", leave).on("error", reject);
        subscription.on("data", ({ event }) => {
          timer.feed();
          if (event) this.#announce(event);
        });
      });
    } finally {
      timer.cancel();
      signal.removeEventListener("abort", leave);
      subscription.unsubscribe().catch(() => {});
    }
  }

  #subscribe({ client, options }: Link): AllStreamSubscription {
    const filter = streamNameFilter({
      prefixes: [this.#names.commits],
      // A checkpoint overtakes events that are still buffered, and taking it then would skip them.
      checkpointReached: (_, position) => {
        if (subscription.readableLength === 0) this.#advance(positionOf(position));
      },
    });

    const subscription = client.subscribeToAll({ ...options, filter, fromPosition: serverPosition(this.#position) });
    return subscription;
  }

  /** A subscription that was left may still bring events, which its successor brings too. */
  #announce(record: RecordedEvent): void {
    const position = positionOfEvent(record);
    const header = this.#advance(position) && headerOf(record);
    if (!header) return;

    const notice = { ...noticeOf(header, position), erases: record.type === ERASED || undefined };
    for (const listener of this.#listeners) listener(notice);
  }

  #advance(position: Position): boolean {
    if (position <= this.#position) return false;

    this.#position = position;
    return true;
  }
}
