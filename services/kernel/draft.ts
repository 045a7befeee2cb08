import type { Moment } from "../../actors/effects.ts";
import type { actorEvents } from "../../events/actor.ts";
import { pathOf } from "../../events/address.ts";
import type { Cause, Change, Commit, Sketch } from "../../events/commit.ts";
import type { BareEvent } from "../../events/envelope.ts";
import type { Json } from "../../events/json.ts";
import { changesBetween, type Settled } from "./changes.ts";
import { type Encoded, encode, type Sealed } from "./codec.ts";
import { lettersTo } from "./host.ts";
import { type Image, withChanges, withEvent, withWanted } from "./image.ts";
import { entriesIn, nextTimer } from "./ledger.ts";
import type { Scrub } from "./plain.ts";
import { addsNothing, sketchOf } from "./sketch.ts";

/** A commit takes no further input once it holds this much. */
const MOST_CHARACTERS = 256 * 1024;
const MOST_OPENED = 1000;
const MOST_EVENTS = 4000;

type Reason = Omit<Cause, "events" | "given"> & { given?: unknown };

/** The next commit of one actor, while it is being decided. Nothing here touches the world. */
export class Draft {
  readonly moment: Moment;
  readonly #base: Image;
  readonly #scrub: Scrub;
  readonly #causes: Cause[] = [];
  readonly #events: Encoded[] = [];
  readonly #changes: Change[] = [];
  readonly #blobs = new Map<string, string>();
  #characters = 0;
  #opened = 0;

  /** The actor as it will be if this is committed. */
  image: Image;
  /** The commit filled up while `proceed` still had more to give. */
  isUnfinished = false;

  constructor(base: Image, now: number, scrub: Scrub) {
    this.moment = { now, path: pathOf(base.stream) };
    this.#base = base;
    this.#scrub = scrub;
    this.image = base;
  }

  get isEmpty(): boolean {
    return this.#causes.length === 0 && this.#changes.length === 0;
  }

  get isFull(): boolean {
    return this.isUnfinished || this.#opened >= MOST_OPENED || this.#characters >= MOST_CHARACTERS;
  }

  get events(): BareEvent[] {
    return this.#events.map(({ event }) => event);
  }

  /** The type of the command that has been taken under an id, if one has. */
  typeOf(commandId: string): string | undefined {
    return this.image.commands.get(commandId)?.type ?? this.#causes.find(({ id }) => id === commandId)?.command;
  }

  /**
   * Folds in a decision and all that proceeds from it, then opens and closes effects to match the new state.
   * If anything throws, the draft stays as it was.
   */
  decide(cause: Reason, decision: BareEvent[], settled?: Settled): void {
    const { image: folded, events, isUnfinished } = this.#fold(decision);
    if (events.length === 0 && cause.command === undefined && settled === undefined) return;

    const image = withWanted(folded);
    const changes = changesBetween(this.image, image, settled);

    const sketch = "given" in cause ? sketchOf(cause.given, decision, this.#scrub) : undefined;
    const isKept = sketch !== undefined && (image.actor.keepsInputs || addsNothing(sketch, decision));

    this.image = image;
    this.isUnfinished = isUnfinished;
    this.#add(cause, isKept ? sketch : undefined, events);
    this.#apply(changes);
  }

  /** Records one of the kernel's own events, without asking the actor's code. */
  note(type: keyof typeof actorEvents, data: BareEvent["data"], from?: string): void {
    const encoded = encode({ type, data }, {}, this.#scrub);
    this.image = withEvent(this.image, encoded.event, this.moment.now);
    this.#add({ from }, undefined, [encoded]);
  }

  change(change: Change): void {
    this.#apply([change]);
  }

  seal(id: string, owner: string | undefined): Sealed {
    const { stream, version, actor, origin, state } = this.image;

    const commit: Commit = {
      id,
      stream,
      version: version + Math.max(1, this.#events.length),
      kind: actor.kind,
      at: this.moment.now,
      origin: version === 0 ? origin : undefined,
      causes: this.#causes,
      events: this.#events.map((event) => event.stored),
      changes: this.#changes,
      state: state.value as Json,
      wake: this.#wake(),
      needs: this.#needs(),
      owner,
    };
    return { commit, blobs: this.#blobs };
  }

  #fold(decision: BareEvent[]): { image: Image; events: Encoded[]; isUnfinished: boolean } {
    const { actor } = this.image;
    const events: Encoded[] = [];
    let image = this.image;
    let next = decision;

    for (;;) {
      for (const event of next) {
        const encoded = encode(event, actor.events, this.#scrub);
        image = withEvent(image, encoded.event, this.moment.now);
        events.push(encoded);
      }

      next = image.state.status === "active" ? (actor.proceed?.(image.state, this.moment) ?? []) : [];
      if (next.length === 0 || events.length >= MOST_EVENTS) return { image, events, isUnfinished: next.length > 0 };
    }
  }

  #add({ command, id, from, effect }: Reason, given: Sketch | undefined, events: Encoded[]): void {
    this.#causes.push({ command, id, from, effect, given, events: events.length });

    for (const event of events) {
      this.#events.push(event);
      this.#characters += event.characters;
      for (const [hash, text] of event.blobs) this.#blobs.set(hash, text);
    }
  }

  #apply(changes: Change[]): void {
    this.image = withChanges(this.image, changes, this.#base.version, this.moment.now);

    for (const change of changes) {
      this.#changes.push(change);
      if (change[0] === "open") this.#opened++;
    }
  }

  #needs(): string[] | undefined {
    const { ledger, wanted, origin } = this.image;
    if (ledger.pending.size === 0) return undefined;

    const subjects = entriesIn(ledger.pending).flatMap(({ key, type }) => {
      const effect = wanted.effects.get(key);

      if (effect?.type === "call") return effect.to;
      if (effect?.type !== "timer" && effect?.kind !== undefined) return lettersTo(effect.kind);
      return type === "report" && origin.parent ? lettersTo(origin.parent.kind) : [];
    });
    return subjects.length > 0 ? [...new Set(subjects)] : undefined;
  }

  #wake(): number | undefined {
    const { ledger, quarantine } = this.image;
    if (quarantine) return undefined;

    return this.isUnfinished || ledger.pending.size > 0 || ledger.running.size > 0 ? 0 : nextTimer(ledger);
  }
}
