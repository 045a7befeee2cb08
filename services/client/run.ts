import type { Accepted } from "../../commands/reply.ts";
import type { DataOf } from "../../commands/typed.ts";
import { idOf } from "../../events/address.ts";
import type { RunEvent } from "../../events/run-event.ts";
import type { Outline } from "../history/outline.ts";
import type { RemoteStill } from "../history/remote-still.ts";
import type { LogLine } from "../logging/logbook.ts";
import { FOR_PEOPLE } from "../runs/people.ts";
import type { RunSummary } from "../runs/summary.ts";
import type { Connection } from "./connection.ts";
import { eventsIn, type FeedOptions, feed, type Update } from "./feed.ts";
import { send } from "./send.ts";

const OVER = ["completed", "failed", "rejected", "cancelled", "quarantined"];

type Rest<Type extends string> = Omit<DataOf<Type>, "request" | "text">;

export type RunFeedOptions = Omit<FeedOptions, "until"> & {
  /** `rest`, the default, is when the run ends or needs a person. With `now`, it does not wait for more. */
  until?: "rest" | "end" | "now";
};

export type RemoteSendOptions = {
  /** An id of your own makes it safe to send again after your program has restarted. */
  commandId?: string;
  signal?: AbortSignal;
};

/** A handle on a run behind a gateway. It holds no state of its own. */
export class RemoteRun {
  readonly id: string;
  readonly #connection: Connection;

  /** @internal */
  constructor(id: string, connection: Connection) {
    this.id = id;
    this.#connection = connection;
  }

  /** Where the run stands now. */
  summary({ signal }: { signal?: AbortSignal } = {}): Promise<RunSummary> {
    return this.#connection.json(this.#path, { signal });
  }

  /** Waits until the run ends or needs a person, or with `end`, until it ends. */
  async result({ until = "rest", signal }: { until?: "rest" | "end"; signal?: AbortSignal } = {}): Promise<RunSummary> {
    for (let looks = 1; ; looks++) {
      const summary = await this.#connection.json<RunSummary>(this.#path, { query: { until }, signal });
      const { status, waiting } = summary;

      const isUpToPerson = waiting.length > 0 && waiting.every(({ kind }) => FOR_PEOPLE.includes(kind));
      if (OVER.includes(status) || (until === "rest" && isUpToPerson && status !== "running")) return summary;

      // A run that no process drives is answered for at once.
      await this.#connection.pause(looks, signal);
    }
  }

  /** The events of the run and its children, from the first. It ends when `result` would. */
  events({ until = "rest", ...options }: RunFeedOptions = {}): AsyncIterable<RunEvent> {
    const updates = until === "rest" ? this.#untilRest(options) : this.updates({ ...options, until });
    return eventsIn(updates) as AsyncIterable<RunEvent>;
  }

  /** The same to its end, with replies as they are written, and the state of the connection. */
  updates(options: FeedOptions = {}): AsyncIterable<Update> {
    return feed(this.#connection, this.id, options);
  }

  /** Event `n`, counted from 1, with its actor's state and the request that its model had been sent. */
  at(n: number, options: { signal?: AbortSignal } = {}): Promise<RemoteStill> {
    return this.#connection.json(`${this.#path}/still`, { query: { at: n }, ...options });
  }

  outline(): Promise<Outline> {
    return this.#connection.json(`${this.#path}/outline`);
  }

  /** What the gateway's own process has lately logged about it. */
  logs(): Promise<LogLine[]> {
    return this.#connection.json(`${this.#path}/logs`);
  }

  /** `request` may be left out when only one is open. */
  approve(request?: string, options: Rest<"run.approve"> & RemoteSendOptions = {}): Promise<Accepted> {
    return this.#send("run.approve", { request, ...options });
  }

  deny(request?: string, options: Rest<"run.deny"> & RemoteSendOptions = {}): Promise<Accepted> {
    return this.#send("run.deny", { request, ...options });
  }

  resolve(request: string | undefined, resolution: Rest<"run.resolve"> & RemoteSendOptions): Promise<Accepted> {
    return this.#send("run.resolve", { request, ...resolution });
  }

  say(text: string, options: { request?: string } & RemoteSendOptions = {}): Promise<Accepted> {
    return this.#send("run.say", { text, ...options });
  }

  fund(maxCost: number, options: RemoteSendOptions = {}): Promise<Accepted> {
    return this.#send("run.fund", { maxCost, ...options });
  }

  cancel(options: RemoteSendOptions = {}): Promise<Accepted> {
    return this.#send("run.cancel", { ...options });
  }

  fork(options: DataOf<"run.fork"> = {}): Promise<RemoteRun> {
    return this.#beget("run.fork", options);
  }

  undo(): Promise<RemoteRun> {
    return this.#beget("run.undo", {});
  }

  /** It follows until the run rests, and then reads what is left. */
  async *#untilRest({ after, signal, ...options }: FeedOptions): AsyncGenerator<Update> {
    const over = new AbortController();
    const either = AbortSignal.any([over.signal, ...(signal ? [signal] : [])]);
    const resting = this.result({ signal: either }).finally(() => over.abort());
    let last = after;

    // It is awaited below, unless the reader has left.
    resting.catch(() => {});

    try {
      for await (const update of this.updates({ ...options, after, signal: either })) {
        if ("id" in update) last = update.id;
        yield update;
      }
      return;
    } catch (error) {
      if (error !== over.signal.reason) throw error;
    } finally {
      over.abort();
    }

    await resting;
    yield* this.updates({ ...options, after: last, until: "now", signal });
  }

  get #path(): string {
    return `api/runs/${encodeURIComponent(this.id)}`;
  }

  /** A command for a run that exists is never queued. */
  async #beget(type: string, data: Record<string, unknown>): Promise<RemoteRun> {
    const { stream } = (await this.#send(type, data)) as Extract<Accepted, { status: "committed" }>;
    return new RemoteRun(idOf(stream), this.#connection);
  }

  #send(
    type: string,
    { commandId: id, signal, ...data }: RemoteSendOptions & Record<string, unknown>,
  ): Promise<Accepted> {
    return send(this.#connection, { type, id, to: this.id, data }, signal);
  }
}
