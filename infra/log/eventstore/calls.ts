// The client's calls, each with an end: it puts no deadline on a read, and none holds when a server stalls.
import { type RecordedEvent, type ResolvedEvent, type StreamingRead, StreamNotFoundError } from "@eventstore/db-client";
import { closed } from "../../../commands/problem.ts";
import type { Cancel, Clock } from "../../clock/port.ts";
import { within } from "../../clock/port.ts";
import { silence } from "./failures.ts";

/** Returns whether to go on. */
export type Visitor = (record: RecordedEvent) => boolean;

export class Calls {
  readonly #clock: Clock;
  readonly #reads = new Set<(error: Error) => void>();
  readonly #writes = new Set<Promise<unknown>>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Fails once `patience` milliseconds have brought nothing. A missing stream is an empty one. */
  read(call: StreamingRead<ResolvedEvent>, patience: number, visit: Visitor): Promise<void> {
    return new Promise((resolve, reject) => {
      const finish = (isOver: boolean, error?: unknown): void => {
        if (!this.#reads.delete(abandon)) return;

        timer.cancel();
        if (!isOver) call.cancel().catch(() => {});
        if (error) reject(error);
        else resolve();
      };
      const abandon = (error?: unknown): void => finish(false, error);
      const timer = watchdog(this.#clock, patience, () => abandon(silence(patience)));
      this.#reads.add(abandon);

      call.on("end", () => finish(true));
      call.on("error", (error) => finish(true, error instanceof StreamNotFoundError ? undefined : error));
      call.on("data", ({ event }) => {
        timer.feed();
        try {
          if (event && this.#reads.has(abandon) && !visit(event)) abandon();
        } catch (error) {
          abandon(error);
        }
      });
    });
  }

  write<Result>(call: Promise<Result>, patience: number): Promise<Result> {
    const bounded = within(this.#clock, patience, call, silence).finally(() => this.#writes.delete(bounded));

    this.#writes.add(bounded);
    return bounded;
  }

  /** Cancels the reads, and waits for the writes, which cannot be taken back. */
  async close(): Promise<void> {
    for (const abandon of this.#reads) abandon(closed());
    await Promise.allSettled(this.#writes);
  }
}

/** Calls `onSilence` after a whole period in which it was not fed. Feeding sets no timer, so it is cheap. */
export function watchdog(clock: Clock, period: number, onSilence: () => void): { feed(): void; cancel: Cancel } {
  let isFed = false;
  let cancel = clock.after(period, check);

  function check(): void {
    if (isFed) cancel = clock.after(period, check);
    else onSilence();
    isFed = false;
  }

  return {
    feed: () => {
      isFed = true;
    },
    cancel: () => cancel(),
  };
}
