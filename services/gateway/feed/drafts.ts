import { isWithin } from "../../../events/address.ts";
import type { Commit } from "../../../events/commit.ts";
import type { Cancel, Clock } from "../../../infra/clock/port.ts";
import { isTombstone } from "../../../infra/log/port.ts";
import type { Delta } from "../../models/deltas.ts";

/** Deltas travel faster than the log, so one may come before the commit that starts its call. */
const HOLD_FOR = 10_000;
const MOST_PIECES = 200_000;

/** A delta, and its place among all that this gateway has passed on. */
export interface Piece {
  n: number;
  delta: Delta;
}

interface Draft {
  stream: string;
  attempt: number;
  lengths: Record<Delta["type"], number>;
  pieces: Piece[];
}

/** The replies that are being written, so that a subscriber who comes back in the middle of one misses none of it. */
export class Drafts {
  readonly #clock: Clock;
  readonly #publish: (piece: Piece) => void;
  /** One for each call that has started and not ended. */
  readonly #open = new Map<string, Draft>();
  readonly #early = new Map<string, { deltas: Delta[]; cancel: Cancel }>();
  #count = 0;

  constructor(clock: Clock, publish: (piece: Piece) => void) {
    this.#clock = clock;
    this.#publish = publish;
  }

  /** Those of one root's tree, or all, in the order that they were published. */
  piecesIn(root: string | undefined): Piece[] {
    const drafts = [...this.#open.values()].filter(({ stream }) => root === undefined || isWithin(stream, root));
    return drafts.flatMap(({ pieces }) => pieces).sort((one, other) => one.n - other.n);
  }

  hear(delta: Delta): void {
    const key = keyOf(delta.stream, delta.effect);
    const draft = this.#open.get(key);

    if (draft) this.#add(draft, delta);
    else this.#hold(key, delta);
  }

  /** Give it every commit, in order, once that has been passed on. */
  follow(commit: Commit): void {
    const { stream, changes } = commit;

    if (isTombstone(commit)) {
      for (const [key, draft] of this.#open) if (isWithin(draft.stream, stream)) this.#open.delete(key);
    }

    for (const [move, effect] of changes) {
      if (move === "start") this.#start(stream, keyOf(stream, effect));
      else if (move !== "open" && move !== "stop") this.#open.delete(keyOf(stream, effect));
    }
  }

  #start(stream: string, key: string): void {
    const draft: Draft = { stream, attempt: 0, lengths: { text: 0, thinking: 0 }, pieces: [] };
    const early = this.#early.get(key);

    this.#open.set(key, draft);
    this.#early.delete(key);

    early?.cancel();
    for (const delta of early?.deltas ?? []) this.#add(draft, delta);
  }

  /** One that comes after its call has ended is held too, and expires. */
  #hold(key: string, delta: Delta): void {
    const early = this.#early.get(key) ?? {
      deltas: [],
      cancel: this.#clock.after(HOLD_FOR, () => this.#early.delete(key), { background: true }),
    };

    if (early.deltas.length < MOST_PIECES) early.deltas.push(delta);
    this.#early.set(key, early);
  }

  /** After a delta that the bus has lost, no more are passed on. The committed reply has the whole text. */
  #add(draft: Draft, delta: Delta): void {
    const { attempt, type, offset, text } = delta;
    if (attempt < draft.attempt) return;

    if (attempt > draft.attempt || (offset === 0 && draft.lengths[type] > 0)) {
      Object.assign(draft, { attempt, lengths: { text: 0, thinking: 0 }, pieces: [] });
    }
    if (offset !== draft.lengths[type] || !text || draft.pieces.length >= MOST_PIECES) return;

    const piece = { n: ++this.#count, delta };
    draft.lengths[type] += text.length;
    draft.pieces.push(piece);
    this.#publish(piece);
  }
}

function keyOf(stream: string, effect: string): string {
  return `${stream}\0${effect}`;
}
