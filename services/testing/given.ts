// Tests of an actor alone: no log, no clock and no tool. Decisions go through the kernel's own checks.
import assert from "node:assert/strict";
import type { Actor } from "../../actors/define.ts";
import type { Outcome } from "../../commands/letter.ts";
import type { Problem } from "../../commands/problem.ts";
import { actorStream } from "../../events/address.ts";
import type { BareEvent } from "../../events/envelope.ts";
import type { Json } from "../../events/json.ts";
import { Draft } from "../kernel/draft.ts";
import { blankImage, type Image } from "../kernel/image.ts";
import { settle, take } from "../kernel/inputs.ts";
import { entryOf } from "../kernel/ledger.ts";

type Typed = { type: string; data?: object };

/** An actor that has these events behind it. `now` is the time of all that follows. */
export function given(actor: Actor, events: Typed[] = [], { now = 0 }: { now?: number } = {}): Scenario {
  const draft = draftOn(blankImage(actor, actorStream(actor.kind, "test")), now);

  draft.decide({}, events.map(withData));
  return new Scenario(draft.image, now, [], undefined);
}

/** Each `when` gives a new one. Each `then` throws unless it holds, and gives the same one. */
export class Scenario {
  readonly #image: Image;
  readonly #now: number;
  readonly #refusal: Problem | undefined;
  /** Those of the last `when`. */
  readonly events: BareEvent[];

  /** @internal */
  constructor(image: Image, now: number, events: BareEvent[], refusal: Problem | undefined) {
    this.#image = image;
    this.#now = now;
    this.#refusal = refusal;
    this.events = events;
  }

  /** The statechart's value and context. */
  get state(): { value: Json; context: unknown } {
    const { value, context } = this.#image.state;
    return { value, context };
  }

  when(command: Typed): Scenario {
    const { stream, actor } = this.#image;
    return this.#next((draft) =>
      take(draft, { type: "command", stream, kind: actor.kind, command: withData(command) }, () => "test"),
    );
  }

  /** An open effect ends: a call returns, a timer fires, or a child reports. */
  whenSettled(key: string, outcome: Outcome = { status: "done", value: null }): Scenario {
    const entry = entryOf(this.#image.ledger, key);
    assert.ok(entry, `No effect "${key}" is open. These are: ${JSON.stringify(this.#keys())}`);

    return this.#next((draft) => settle(draft, entry, outcome));
  }

  thenEvents(events: Typed[]): this {
    assert.ok(!this.#refusal, `It was refused: ${this.#refusal?.message}`);
    assert.deepEqual(this.events, events.map(withData));
    return this;
  }

  thenRefused(reason: RegExp | string = ""): this {
    assert.ok(this.#refusal, `It was not refused. Its events are: ${JSON.stringify(this.events)}`);

    const { message } = this.#refusal;
    assert.ok(
      typeof reason === "string" ? message.includes(reason) : reason.test(message),
      `Its reason is: ${message}`,
    );
    return this;
  }

  thenState(value: Json): this {
    assert.deepEqual(this.state.value, value);
    return this;
  }

  /** The keys of all the effects that are open, in any order. */
  thenEffects(keys: string[]): this {
    assert.deepEqual(this.#keys(), keys.toSorted());
    return this;
  }

  #keys(): string[] {
    return this.#image.wanted.effects
      .entries()
      .map(([key]) => key)
      .sort();
  }

  #next(act: (draft: Draft) => Problem | undefined): Scenario {
    const draft = draftOn(this.#image, this.#now);
    const refusal = act(draft);

    return new Scenario(draft.image, this.#now, draft.events, refusal);
  }
}

function draftOn(image: Image, now: number): Draft {
  return new Draft(image, now, (text) => text);
}

function withData({ type, data = {} }: Typed): BareEvent {
  return { type, data } as BareEvent;
}
