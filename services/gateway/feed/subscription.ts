import { setImmediate as nextTurn } from "node:timers/promises";
import { isWithin, rootOf } from "../../../events/address.ts";
import type { Position } from "../../../events/commit.ts";
import { commitPosition, type Envelope } from "../../../events/envelope.ts";
import { isEnding } from "../../../events/run.ts";
import { ERASED } from "../../../infra/log/port.ts";
import { type Bookmark, idOf } from "./bookmark.ts";
import type { Piece } from "./drafts.ts";
import type { Hub, HubParts, Seat } from "./hub.ts";
import type { Outlet } from "./outlet.ts";

const EVENTS_IN_A_TURN = 200;

export interface Terms {
  /** The actor whose tree is wanted, or nothing for the whole log. */
  top: { id: string; kind: string } | undefined;
  after: Bookmark;
  /** It stops at the end of the log, and does not wait for more. */
  isFinite: boolean;
  wants(type: string): boolean;
  maySee(stream: string): Promise<boolean>;
  /** False once the queued start of its run has been refused. */
  isThere(): Promise<boolean>;
}

/** One subscriber: first the log, at its own pace, then the drafts, then the news as it comes. */
export class Subscription {
  readonly #hub: Hub;
  readonly #parts: HubParts;
  readonly #terms: Terms;
  readonly #outlet: Outlet;
  readonly #place: Bookmark;
  #count = 0;
  #hasEnded = false;
  #isReady = false;

  constructor(hub: Hub, parts: HubParts, terms: Terms, outlet: Outlet) {
    this.#hub = hub;
    this.#parts = parts;
    this.#terms = terms;
    this.#outlet = outlet;
    this.#place = { ...terms.after };
  }

  get id(): string {
    return idOf(this.#place, this.#hub.epoch);
  }

  /** Resolves at the end of the feed, or once the outlet has closed. */
  async run(): Promise<void> {
    const { top } = this.#terms;
    const { signal } = this.#outlet;

    while (!signal.aborted && !this.#place.isEnd) {
      const seat = await this.#hub.join(top && rootOf(top.id));
      const leave = (): void => seat.live.close();

      signal.addEventListener("abort", leave);
      await this.#take(seat).finally(() => {
        signal.removeEventListener("abort", leave);
        leave();
      });
    }
  }

  async #take({ upTo, pieces, live }: Seat): Promise<void> {
    await this.#readLog(upTo);
    for (const piece of pieces) await this.#sendPiece(piece);

    if (this.#outlet.signal.aborted) return;
    if (this.#hasEnded || this.#terms.isFinite) return this.#end();

    if (!this.#isReady) await this.#outlet.send({ event: "ready", id: this.id });
    this.#isReady = true;

    for await (const news of live) {
      if (Array.isArray(news)) for (const event of news) await this.#sendEvent(event);
      else await this.#sendPiece(news);

      if (this.#hasEnded) return this.#end();
    }
  }

  async #readLog(upTo: Position): Promise<void> {
    const { top } = this.#terms;
    const options = { root: top && rootOf(top.id), isInclusive: true };

    for (let from = commitPosition(this.#place.position); from <= upTo; options.isInclusive = false) {
      const page = await this.#parts.log.readAll(from, options);
      if (page.length === 0) return;

      for (const commit of page) {
        if (commit.position > upTo || this.#outlet.signal.aborted) return;

        for (const event of await this.#hub.envelopes.of(commit)) await this.#sendEvent(event);
        from = commit.position;
      }
    }
  }

  async #sendEvent(event: Envelope): Promise<void> {
    if (event.position <= this.#place.position) return;

    // SQLite answers at once, so a long history would otherwise keep every other request waiting.
    if (++this.#count % EVENTS_IN_A_TURN === 0) await nextTurn();
    const isShown = await this.#shows(event.stream, event.type);

    this.#place.position = event.position;
    this.#hasEnded ||= this.#ends(event);
    if (isShown) await this.#outlet.send({ id: this.id, data: event });
  }

  async #sendPiece({ n, delta }: Piece): Promise<void> {
    if (n <= this.#place.piece || !(await this.#shows(delta.stream, "delta"))) return;

    this.#place.piece = n;
    await this.#outlet.send({ event: "delta", id: this.id, data: delta });
  }

  #end(): Promise<void> {
    this.#place.isEnd = true;
    return this.#outlet.send({ event: "end", id: this.id });
  }

  async #shows(stream: string, type: string): Promise<boolean> {
    const { top, wants, maySee } = this.#terms;
    return (!top || isWithin(stream, top.id)) && wants(type) && maySee(stream);
  }

  #ends({ stream, type }: Envelope): boolean {
    const { top } = this.#terms;
    if (!top) return false;
    if (type === ERASED) return true;

    const isEnd = type.startsWith(`${top.kind}.`) && isEnding(type.slice(top.kind.length + 1));
    return stream === top.id && (isEnd || type === "actor.abandoned");
  }
}
