import { rootOf } from "../../events/address.ts";
import type { Position } from "../../events/commit.ts";
import type { Envelope } from "../../events/envelope.ts";
import type { Cluster } from "../../infra/cluster/port.ts";
import { type Log, START } from "../../infra/log/port.ts";
import type { Decoder } from "../kernel/codec.ts";
import type { Kernel } from "../kernel/kernel.ts";
import { Cursor } from "./cursor.ts";
import type { Lookout, Watch } from "./lookout.ts";
import type { Runs } from "./runs.ts";
import { hasEnded, type RunSummary } from "./summary.ts";
import { needsPerson } from "./waits.ts";

export interface FollowOptions {
  /**
   * - `rest`, the default: until the run ends, or can go no further without a person.
   * - `end`: until it ends.
   * - `now`: only as far as the log goes.
   */
  until?: "now" | "rest" | "end";
  /** Stops the following, and never the run. */
  signal?: AbortSignal;
}

export interface EventOptions extends FollowOptions {
  /** The position of the last event that was seen. */
  after?: Position;
}

/** What is followed: one stream's tree, or the whole log. */
export interface Target {
  stream: string | undefined;
  /** Whether this process takes the run up if nobody else is driving it. */
  drives(): boolean;
}

interface Parts {
  log: Log;
  decoder: Decoder;
  kernel: Kernel;
  runs: Runs;
  lookout: Lookout;
  cluster: Cluster | undefined;
}

/** Follows runs, whichever process drives them. A follower is only a cursor, and holds nothing up. */
export class Follower {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async result(
    stream: string,
    drives: Target["drives"],
    { until = "rest", signal }: FollowOptions,
  ): Promise<RunSummary> {
    if (until === "now") return this.#parts.runs.summary(stream);

    const { watch, end } = this.#parts.lookout.watch(stream, { everyCommit: false, signal });
    try {
      for (;;) {
        const summary = await this.#arrival(stream, drives(), until);
        if (summary) return summary;
        await watch.next(this.#patience(stream));
      }
    } finally {
      end();
    }
  }

  /** Drives any actor's tree, if nobody else does, until it has nothing to do now. */
  async stillness(stream: string, signal: AbortSignal): Promise<void> {
    const { runs, lookout } = this.#parts;
    const { watch, end } = lookout.watch(stream, { everyCommit: false, signal });

    try {
      while ((await runs.activity(stream)) !== "still") {
        await runs.driveIfAbandoned(stream);
        await watch.next(this.#patience(stream));
      }
    } finally {
      end();
    }
  }

  /** The log is read a page at a time, as the consumer asks, so a slow one costs no memory. */
  async *events(
    { stream, drives }: Target,
    { until = "rest", after = START, signal }: EventOptions,
  ): AsyncGenerator<Envelope> {
    const { watch, end } = this.#parts.lookout.watch(stream, { everyCommit: true, signal });
    const cursor = new Cursor(this.#parts, after, stream);

    try {
      for (let mayBeAtRest = true; ; mayBeAtRest = await watch.next(this.#patience(stream))) {
        yield* unread(cursor, watch);
        if (until === "now") return;

        // It has arrived only if nothing more was logged meanwhile: the consumer may just have answered it.
        while (stream !== undefined && mayBeAtRest && (await this.#arrival(stream, drives(), until))) {
          const before = cursor.commit;
          yield* unread(cursor, watch);
          if (cursor.commit === before) return;
        }
      }
    } finally {
      end();
    }
  }

  /** A process that dies writes nothing, so a run that only another would drive is looked at often. */
  #patience(stream: string | undefined): number {
    const { cluster, kernel } = this.#parts;
    return cluster || (stream !== undefined && kernel.drives(rootOf(stream))) ? 10_000 : 250;
  }

  /** The run's summary if it has got as far as was asked. */
  async #arrival(stream: string, drives: boolean, until: "rest" | "end"): Promise<RunSummary | undefined> {
    const { runs } = this.#parts;

    const activity = await runs.activity(stream);
    if (activity === "driven") return undefined;
    if (activity === "abandoned" && drives && runs.drive(stream)) return undefined;

    const summary = await runs.summary(stream);
    if (hasEnded(summary) || summary.status === "quarantined") return summary;
    if (until === "end" || summary.status === "running") return undefined;

    const isUpToPerson = summary.waiting.length > 0 && summary.waiting.every(needsPerson);
    return activity === "abandoned" || (isUpToPerson && summary.status !== "interrupted") ? summary : undefined;
  }
}

async function* unread(cursor: Cursor, watch: Watch): AsyncGenerator<Envelope> {
  for (let page = await cursor.nextPage(); page; page = await cursor.nextPage()) {
    yield* page;
    watch.throwIfFailed();
  }
}
