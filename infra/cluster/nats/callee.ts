import type { Msg, Subscription } from "nats";
import { Problem } from "../../../commands/problem.ts";
import { messageOf } from "../../../events/failure.ts";
import { type Bus, unserved } from "../../bus/port.ts";
import { sleep } from "../../clock/port.ts";
import type { Cluster } from "../port.ts";
import { Assembly, frame, type Head, type Result, split, unframe } from "./frames.ts";
import { InFlight } from "./in-flight.ts";
import { decode, type Link } from "./link.ts";
import { type Roster, TICK } from "./roster.ts";
import { CALLS } from "./subjects.ts";

/** How long a reply waits for its caller before it is unclaimed. */
const CLAIM_WITHIN = 2 * TICK;
/** In ticks: how long an unclaimed reply, or a part of a request, is kept for a caller that may come back. */
const KEPT_FOR = 600;

const FORGOTTEN: Result = { error: { message: "the reply was not taken in time" } };

type Listener = Parameters<Cluster["onUnclaimed"]>[0];

interface Served {
  /** Gone once the request is whole. */
  request: Assembly | undefined;
  controller: AbortController;
  isUnsafe: boolean;
  /** Aborted by this host, which is leaving. */
  isGivenUp: boolean;
  replyTo: string | undefined;
  reply: Uint8Array[] | undefined;
  /** Aborted when the caller has the reply safe. */
  taken: AbortController;
  idleTicks: number;
}

/** Answers other hosts' requests from this process's own handlers, and runs each at most once. */
export class Callee {
  readonly #link: Link;
  readonly #roster: Roster;
  readonly #handlers: Bus;
  readonly #subscription: Subscription;
  /** An entry goes only when its caller has taken the reply. Any other caller may still send the request again. */
  readonly #served = new Map<string, Served>();
  readonly #inFlight = new InFlight();
  #onUnclaimed: Listener | undefined;
  #isDraining = false;

  constructor(link: Link, roster: Roster, handlers: Bus) {
    this.#link = link;
    this.#roster = roster;
    this.#handlers = handlers;
    this.#subscription = link.listen(`${CALLS}.${roster.host}.>`, (message) => this.#hear(message));
    roster.onTick((isCounted) => isCounted && this.#age());
  }

  onUnclaimed(listener: Listener): void {
    this.#onUnclaimed = listener;
  }

  async drain(grace: number): Promise<void> {
    this.#isDraining = true;
    const cancel = this.#link.clock.after(grace, () => this.#giveUp());

    await this.#inFlight.ended();
    cancel();

    // A request that was on its way is told that it did not run. Silence would leave its outcome unknown.
    await this.#link.finish(this.#subscription);
    await this.#inFlight.ended();
  }

  #giveUp(): void {
    for (const served of this.#served.values()) {
      if (served.isUnsafe || served.reply) continue;
      served.isGivenUp = true;
      served.controller.abort();
    }
  }

  #hear({ data, reply }: Msg): void {
    const { head, body } = unframe(data);
    if (head.type === "request") this.#receive(head, body, reply);
    if (head.type === "poll") this.#answerPoll(head, reply);
    if (head.type !== "taken") return;

    this.#served.get(head.id)?.taken.abort();
    this.#served.delete(head.id);
  }

  #receive(head: Extract<Head, { type: "request" }>, body: Uint8Array, replyTo: string | undefined): void {
    const served = this.#served.get(head.id) ?? newServed(head.isUnsafe);
    this.#served.set(head.id, served);
    served.replyTo = replyTo || served.replyTo;

    const whole = served.request?.add(head, body);
    if (!whole) return;

    served.request = undefined;
    this.#inFlight.add(this.#serve(served, head.subject, decode(whole)));
  }

  #answerPoll({ id, isAborted }: Extract<Head, { type: "poll" }>, replyTo: string | undefined): void {
    const served = this.#served.get(id);

    if (!served || served.request) {
      if (replyTo) this.#link.publish(replyTo, frame({ type: "missing" }));
      return;
    }

    served.replyTo = replyTo;
    if (isAborted) served.controller.abort();
    this.#sendReply(served);
  }

  async #serve(served: Served, subject: string, request: unknown): Promise<void> {
    const result = await this.#resultOf(served, subject, request);
    served.reply = this.#partsOf(result);
    this.#sendReply(served);

    if (result.error) return;

    const { signal: taken } = served.taken;
    await sleep(this.#link.clock, CLAIM_WITHIN, taken);
    if (taken.aborted) return;

    await this.#onUnclaimed?.({ request, reply: result.value, wasAborted: served.controller.signal.aborted, taken });
  }

  async #resultOf(served: Served, subject: string, request: unknown): Promise<Result> {
    try {
      // A request that waited for a frozen host may have been given up on, and a person told that it never ran.
      const mayBeStale = this.#roster.check(this.#roster.host) !== "alive";
      if (this.#isDraining || mayBeStale) throw unserved(subject);

      const value = await this.#handlers.request(subject, request, { signal: served.controller.signal });
      if (served.isGivenUp) throw unserved(subject);
      return { value };
    } catch (error) {
      return failure(error);
    }
  }

  #partsOf(result: Result): Uint8Array[] {
    try {
      return split(this.#link.encode(result), this.#link.room);
    } catch (error) {
      return this.#partsOf({ error: { message: `its reply could not be sent: ${messageOf(error)}` } });
    }
  }

  #sendReply({ reply = [], replyTo }: Served): void {
    for (const [part, body] of reply.entries()) {
      if (replyTo) this.#link.publish(replyTo, frame({ type: "reply", part, parts: reply.length }, body));
    }
  }

  #age(): void {
    for (const [id, served] of this.#served) {
      const isRunning = !served.request && !served.reply;
      if (isRunning || ++served.idleTicks !== KEPT_FOR) continue;

      if (served.request) this.#served.delete(id);
      else served.reply = this.#partsOf(FORGOTTEN);
    }
  }
}

function newServed(isUnsafe: boolean): Served {
  return {
    request: new Assembly(),
    controller: new AbortController(),
    isUnsafe,
    isGivenUp: false,
    replyTo: undefined,
    reply: undefined,
    taken: new AbortController(),
    idleTicks: 0,
  };
}

/** That this host is closed is, to a caller, only a reason to ask another. */
function failure(error: unknown): Result {
  const code = error instanceof Problem ? error.code : undefined;
  return { error: { message: messageOf(error), code: code === "closed" ? "unavailable" : code } };
}
