import type { Subscription } from "nats";
import { Problem } from "../../../commands/problem.ts";
import { mayCall, type Rank } from "../../../commands/ranks.ts";
import { messageOf } from "../../../events/failure.ts";
import { type Bus, unserved } from "../../bus/port.ts";
import { sleep } from "../../clock/port.ts";
import type { Cluster } from "../port.ts";
import { Assembly, frame, type Head, type Result, split, unframe } from "./frames.ts";
import { InFlight } from "./in-flight.ts";
import { decode, type Link } from "./link.ts";
import { type Roster, TICK } from "./roster.ts";
import { callsTo, nameIn, ranksHeardBy } from "./subjects.ts";

/** How long a reply waits for its caller before it is unclaimed. */
const CLAIM_WITHIN = 2 * TICK;
/** In ticks: how long an unclaimed reply, or a part of a request, is kept for a caller that may come back. */
const KEPT_FOR = 600;

const FORGOTTEN: Result = { error: { message: "the reply was not taken in time" } };

type Listener = Parameters<Cluster["onUnclaimed"]>[0];

/** What the server vouches for in a message, and so all that says who is asking for what. */
interface Source {
  rank: Rank;
  subject: string;
  replyTo: string | undefined;
}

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
  readonly #subscriptions: Subscription[];
  /** An entry goes only when its caller has taken the reply. Any other caller may still send the request again. */
  readonly #served = new Map<string, Served>();
  readonly #inFlight = new InFlight();
  #onUnclaimed: Listener | undefined;
  #isDraining = false;

  constructor(link: Link, roster: Roster, handlers: Bus) {
    this.#link = link;
    this.#roster = roster;
    this.#handlers = handlers;
    this.#subscriptions = ranksHeardBy(link.rank).map((rank) => this.#listenTo(rank));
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
    await Promise.all(this.#subscriptions.map((subscription) => this.#link.finish(subscription)));
    await this.#inFlight.ended();
  }

  #giveUp(): void {
    for (const served of this.#served.values()) {
      if (served.isUnsafe || served.reply) continue;
      served.isGivenUp = true;
      served.controller.abort();
    }
  }

  #listenTo(rank: Rank): Subscription {
    const prefix = callsTo(this.#roster.host, rank);

    return this.#link.listen(`${prefix}.>`, ({ subject, data, reply }) => {
      const replyTo = this.#link.replyAddress(reply, rank);
      this.#hear({ rank, subject: nameIn(subject.slice(prefix.length + 1)), replyTo }, data);
    });
  }

  #hear(source: Source, data: Uint8Array): void {
    const { head, body } = unframe(data);
    if (!("id" in head)) return;

    // Ids can be guessed, and one rank must not read, abort or drop another's call.
    const id = `${source.rank} ${head.id}`;

    if (head.type === "request") this.#receive({ ...head, id }, body, source);
    if (head.type === "poll") this.#answerPoll({ ...head, id }, source.replyTo);
    if (head.type !== "taken") return;

    this.#served.get(id)?.taken.abort();
    this.#served.delete(id);
  }

  #receive(head: Extract<Head, { type: "request" }>, body: Uint8Array, source: Source): void {
    const served = this.#served.get(head.id) ?? newServed(head.isUnsafe);
    this.#served.set(head.id, served);
    served.replyTo = source.replyTo ?? served.replyTo;

    const whole = served.request?.add(head, body);
    if (!whole) return;

    const request = decode(whole);
    served.request = undefined;
    this.#inFlight.add(this.#serve(served, source, request));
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

  async #serve(served: Served, source: Source, request: unknown): Promise<void> {
    const result = await this.#resultOf(served, source, request);
    served.reply = this.#partsOf(result);
    this.#sendReply(served);

    if (result.error) return;

    const { signal: taken } = served.taken;
    await sleep(this.#link.clock, CLAIM_WITHIN, taken);
    if (taken.aborted) return;

    // Only a host's request is an actor's call. Another rank's could be dressed as one, to have it settled.
    if (source.rank !== "host") return;

    const wasAborted = served.controller.signal.aborted;
    await this.#onUnclaimed?.({ subject: source.subject, request, reply: result.value, wasAborted, taken });
  }

  async #resultOf(served: Served, { rank, subject }: Source, request: unknown): Promise<Result> {
    try {
      if (!mayCall(rank, subject)) throw new Problem("forbidden", `A host of ${rank} may not call "${subject}".`);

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
