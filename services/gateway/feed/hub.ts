import { closed } from "../../../commands/problem.ts";
import { rootOf } from "../../../events/address.ts";
import type { Logged, Position } from "../../../events/commit.ts";
import type { Envelope } from "../../../events/envelope.ts";
import type { Bus } from "../../../infra/bus/port.ts";
import type { Cancel, Clock } from "../../../infra/clock/port.ts";
import type { Log } from "../../../infra/log/port.ts";
import type { Decoder } from "../../kernel/codec.ts";
import type { Logger } from "../../logging/logger.ts";
import { ALL_DELTAS, Delta } from "../../models/deltas.ts";
import { Channel } from "../../streams/channel.ts";
import { Drafts, type Piece } from "./drafts.ts";
import { Envelopes } from "./envelopes.ts";

/** A subscriber who falls further behind goes back to reading the log. */
const MOST_UNREAD = 1000;
const EVERY_ROOT = "";

export type News = Envelope[] | Piece;

/** All that is not in the log up to a position: the drafts that were open there, and what comes later. */
export interface Seat {
  upTo: Position;
  pieces: Piece[];
  live: Channel<News>;
}

export interface HubParts {
  log: Log;
  decoder: Decoder;
  bus: Bus;
  clock: Clock;
  logger: Logger;
  newId(): string;
}

/** Reads each commit once for all subscribers, and puts the deltas in their places between commits. */
export class Hub {
  /** Pieces are numbered by this process, so their numbers mean nothing to another. */
  readonly epoch: string;
  readonly envelopes: Envelopes;
  readonly #parts: HubParts;
  readonly #drafts: Drafts;
  readonly #seats = new Map<string, Set<Channel<News>>>();
  readonly #stops: Cancel[];
  #position: Position;
  #reading: Promise<void> = Promise.resolve();
  #nextReading: Promise<void> | undefined;
  #isClosed = false;

  constructor(parts: HubParts, head: Position) {
    this.epoch = parts.newId().replace(/\W/g, "").slice(-8);
    this.envelopes = new Envelopes(parts);
    this.#parts = parts;
    this.#position = head;
    this.#drafts = new Drafts(parts.clock, (piece) => this.#offer(piece.delta.stream, piece));

    this.#stops = [
      parts.log.watch(() => void this.#catchUp().catch(() => {})),
      parts.bus.subscribe<unknown>(ALL_DELTAS, (given) => {
        const { data } = Delta.safeParse(given);
        if (data) this.#drafts.hear(data);
      }),
    ];
    this.#catchUp().catch(() => {});
  }

  /** For one root's tree, or the whole log. If `live` ends, there may be more: join again. */
  async join(root = EVERY_ROOT): Promise<Seat> {
    await this.#catchUp();
    if (this.#isClosed) throw closed();

    const seats = this.#seats.get(root) ?? new Set();
    const live: Channel<News> = new Channel(MOST_UNREAD, () => {
      if (seats.delete(live) && seats.size === 0) this.#seats.delete(root);
    });

    this.#seats.set(root, seats.add(live));
    return { upTo: this.#position, pieces: this.#drafts.piecesIn(root || undefined), live };
  }

  close(): void {
    this.#isClosed = true;
    for (const stop of this.#stops) stop();
    this.#unseatAll();
  }

  /** Resolves after a reading that began later than the call. All who ask meanwhile share it. */
  #catchUp(): Promise<void> {
    this.#nextReading ??= this.#reading.then(() => {
      const reading = this.#read();

      this.#nextReading = undefined;
      this.#reading = reading.catch((error: unknown) => {
        if (!this.#isClosed) this.#parts.logger.warn({ error }, "the gateway cannot read the log");
        this.#unseatAll();
      });
      return reading;
    });
    return this.#nextReading;
  }

  async #read(): Promise<void> {
    while (!this.#isClosed) {
      const page = await this.#parts.log.readAll(this.#position);
      if (page.length === 0) return;

      for (const commit of page) await this.#pass(commit);
    }
  }

  async #pass(commit: Logged): Promise<void> {
    const { stream, position } = commit;
    const isWanted = this.#seats.has(EVERY_ROOT) || this.#seats.has(rootOf(stream));

    // Its blobs may have been erased since. Each who wanted it then finds out from the log, and holds up nobody else.
    const decoded = isWanted && (await this.envelopes.of(commit).catch(() => this.#unseatAll()));
    if (decoded) this.#offer(stream, decoded);

    this.#position = position;
    this.#drafts.follow(commit);
  }

  #offer(stream: string, news: News): void {
    for (const root of [EVERY_ROOT, rootOf(stream)]) {
      for (const live of this.#seats.get(root) ?? []) if (!live.offer(news)) live.close();
    }
  }

  #unseatAll(): undefined {
    for (const seats of this.#seats.values()) for (const live of seats) live.close();
  }
}
