import type { z } from "zod";
import type { Command } from "../../commands/command.ts";
import type { ForkRequest } from "../../commands/fork.ts";
import type { Receipt } from "../../commands/letter.ts";
import { idOf, isWithin } from "../../events/address.ts";
import type { Json, JsonObject } from "../../events/json.ts";
import type { RunEvent } from "../../events/run-event.ts";
import type { Bus } from "../../infra/bus/port.ts";
import { type Delta, deltasOf } from "../models/deltas.ts";
import { Channel } from "../streams/channel.ts";
import type { AgentRun } from "./agent-run.ts";
import type { EventOptions, Follower, FollowOptions } from "./follower.ts";
import type { Runs } from "./runs.ts";
import type { RunSummary } from "./summary.ts";

const MOST_UNREAD_DELTAS = 10_000;

export interface RunParts {
  runs: Runs;
  follower: Follower;
  bus: Bus;
  send(command: Command): Promise<Receipt>;
}

/** How an unknown outcome turned out. `retry` may repeat a call that did happen, with the same key. */
export type Resolution = { as: "done"; output?: Json } | { as: "retry" } | { as: "failed" };

export type ForkOptions = z.input<typeof ForkRequest>;

/** A handle on a run. It holds no state of its own, so any number may exist, in any process. */
export class Run {
  readonly id: string;
  readonly #stream: string;
  readonly #parts: RunParts;
  /** A handle that only reads starts no work. One that started or answered the run does. */
  #drives: boolean;

  /** @internal */
  constructor(stream: string, parts: RunParts, drives: boolean) {
    this.id = idOf(stream);
    this.#stream = stream;
    this.#parts = parts;
    this.#drives = drives;
  }

  /** Waits until the run ends or needs a person. It rejects only if this process cannot take the run further. */
  result(options: FollowOptions = {}): Promise<RunSummary> {
    return this.#parts.follower.result(this.#stream, () => this.#drives, options);
  }

  /** Where the run stands now. */
  summary(): Promise<RunSummary> {
    return this.result({ until: "now" });
  }

  /** The committed events of the run and its children, in order, from the first. It ends when `result` would. */
  events(options: EventOptions = {}): AsyncIterable<RunEvent> {
    const tree = { stream: this.#stream, drives: () => this.#drives };
    return this.#parts.follower.events(tree, options) as AsyncIterable<RunEvent>;
  }

  /** Replies as they are written, in this process or anywhere in its cluster, from now on. A reader who falls far behind misses some. */
  deltas(options: FollowOptions = {}): AsyncIterable<Delta> {
    const ended = new AbortController();
    const signal = AbortSignal.any([ended.signal, ...(options.signal ? [options.signal] : [])]);

    const channel = new Channel<Delta>(MOST_UNREAD_DELTAS, () => {
      unsubscribe();
      ended.abort();
    });
    const unsubscribe = this.#parts.bus.subscribe<Delta>(deltasOf(this.#stream), (delta) => {
      if (isWithin(delta.stream, this.#stream)) channel.offer(delta);
    });

    const close = (): void => channel.close();
    this.result({ ...options, signal }).then(close, close);
    return channel;
  }

  /** The rows of `agent_runs` for the run and its children, in the order that they started. */
  agentRuns(): Promise<AgentRun[]> {
    return this.#parts.runs.agentRuns(this.#stream);
  }

  /**
   * `request` may be left out when only one is open. `always` covers calls like it for the rest of the run.
   * The fields of `edit` replace those of the input.
   */
  approve(request?: string, options: { always?: boolean; edit?: JsonObject } = {}): Promise<Receipt> {
    return this.#send("run.approve", { request, ...options });
  }

  deny(request?: string, options: { reason?: string } = {}): Promise<Receipt> {
    return this.#send("run.deny", { request, ...options });
  }

  resolve(request: string | undefined, resolution: Resolution): Promise<Receipt> {
    return this.#send("run.resolve", { request, ...resolution });
  }

  /** Answers the run's question. If it has asked none, its agents see the text at their next turn. */
  say(text: string, options: { request?: string } = {}): Promise<Receipt> {
    return this.#send("run.say", { text, ...options });
  }

  /** Takes back the calls of a run that has ended, newest first. That is a run too, whose output lists what is left. */
  async undo(): Promise<Run> {
    const { stream } = await this.#parts.send({ type: "run.undo", to: this.id, data: {} });
    return new Run(stream, this.#parts, true);
  }

  /** A run that shares this one's events up to `at`, which it does not pay for again, and goes its own way. */
  async fork(options: ForkOptions = {}): Promise<Run> {
    const { stream } = await this.#parts.send({ type: "run.fork", to: this.id, data: options });
    return new Run(stream, this.#parts, true);
  }

  /** Sets the run's cap, in dollars. If only caps of its children have been reached, it sets those. */
  fund(maxCost: number): Promise<Receipt> {
    return this.#send("run.fund", { maxCost });
  }

  /** Stops the run and its children. It stays `cancelling` until its unsafe calls have settled. */
  cancel(): Promise<Receipt> {
    return this.#send("run.cancel", {});
  }

  async #send(type: string, data: object): Promise<Receipt> {
    const receipt = await this.#parts.send({ type, to: this.id, data });
    this.#drives = true;
    return receipt;
  }
}
