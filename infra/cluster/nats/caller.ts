import type { Msg } from "nats";
import { closed, isProblem, Problem, type ProblemCode } from "../../../commands/problem.ts";
import type { Rank } from "../../../commands/ranks.ts";
import { type RequestOptions, unserved } from "../../bus/port.ts";
import { Assembly, frame, Result, split, unframe } from "./frames.ts";
import { decode, isUnheard, type Link } from "./link.ts";
import type { Roster } from "./roster.ts";
import { callsTo, rankOf, ranksHeardBy, tokensOf } from "./subjects.ts";

/** In ticks: how long a call is left with a silent host that is still connected, and may only be busy. */
const PATIENCE = 30;

interface Call extends RequestOptions {
  id: string;
  host: string;
  subject: string;
  parts: Uint8Array[];
  /** How often the request was sent, less the times that the server found nobody to give it to. */
  sent: number;
  /** Whether the last poll found nobody. */
  isCutOff: boolean;
  ticks: number;
  reply: Assembly;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/**
 * Makes requests of other hosts. A request goes to one host by name, which runs it once however often it is
 * sent, so it can outlast a lost connection. `unavailable` means that it surely did not run.
 */
export class Caller {
  readonly #link: Link;
  readonly #roster: Roster;
  /** By the rank that may answer on it. */
  readonly #inboxes = new Map<Rank, string>();
  readonly #calls = new Map<string, Call>();
  /** How many of this process's calls each host has. */
  readonly #loads = new Map<string, number>();
  #count = 0;

  constructor(link: Link, roster: Roster) {
    this.#link = link;
    this.#roster = roster;
    roster.onTick((isCounted) => this.#review(isCounted));

    for (const rank of ranksHeardBy(link.rank)) {
      const inbox = link.inbox(rank, ([id = "", sort], message) => {
        const call = this.#calls.get(id);
        if (call && rankOf(call.host) === rank) this.#hear(call, sort, message);
      });
      this.#inboxes.set(rank, inbox);
    }
  }

  async request(subject: string, request: unknown, options: RequestOptions): Promise<unknown> {
    const parts = split(this.#link.encode(request ?? null), this.#link.room);
    let refusal = this.#link.outage ?? unserved(subject);

    for (const host of this.#leastLoadedFirst(this.#roster.serving(subject))) {
      try {
        return await this.#call({ ...options, host, subject, parts });
      } catch (error) {
        if (!isProblem(error, "unavailable")) throw error;
        refusal = error;
      }
    }
    throw refusal;
  }

  close(): void {
    for (const call of this.#calls.values()) call.reject(closed());
  }

  /** The turn moves on with each call, so that idle hosts share the work too. */
  #leastLoadedFirst(hosts: string[]): string[] {
    const inTurn = [...hosts.splice(this.#count % (hosts.length || 1)), ...hosts];
    return inTurn.sort((a, b) => (this.#loads.get(a) ?? 0) - (this.#loads.get(b) ?? 0));
  }

  async #call(given: RequestOptions & Pick<Call, "host" | "subject" | "parts">): Promise<unknown> {
    const { host, signal } = given;
    const id = `${this.#roster.host}-${++this.#count}`;
    const abort = (): void => this.#poll(this.#calls.get(id) as Call);

    this.#weigh(host, 1);
    signal?.addEventListener("abort", abort);

    try {
      return await new Promise((resolve, reject) => {
        const call = { ...given, id, sent: 0, isCutOff: false, ticks: 0, reply: new Assembly(), resolve, reject };
        this.#calls.set(id, call);
        this.#send(call);
      });
    } finally {
      this.#calls.delete(id);
      this.#weigh(host, -1);
      signal?.removeEventListener("abort", abort);
    }
  }

  #weigh(host: string, change: number): void {
    const load = (this.#loads.get(host) ?? 0) + change;
    if (load > 0) this.#loads.set(host, load);
    else this.#loads.delete(host);
  }

  /** Only the last part asks for an answer: if nobody gets that one, the request cannot have run. */
  #send(call: Call): void {
    const { id, parts, isUnsafe = false } = call;
    call.sent++;

    for (const [part, body] of parts.entries()) {
      const bytes = frame({ type: "request", id, isUnsafe, part, parts: parts.length }, body);
      this.#publish(call, bytes, part === parts.length - 1 ? "sent" : undefined);
    }
    if (call.signal?.aborted) this.#poll(call);
  }

  #poll(call: Call): void {
    call.isCutOff = false;
    this.#publish(call, frame({ type: "poll", id: call.id, isAborted: call.signal?.aborted ?? false }), "polled");
  }

  #publish({ id, host, subject }: Call, bytes: Uint8Array, sort?: "sent" | "polled"): void {
    const reply = sort && `${this.#inboxes.get(rankOf(host))}.${id}.${sort}`;
    this.#link.publish(`${callsTo(host, this.#link.rank)}.${tokensOf(subject)}`, bytes, reply);
  }

  #hear(call: Call, sort: string | undefined, message: Msg): void {
    if (isUnheard(message)) {
      if (sort === "polled") call.isCutOff = true;
      else if (--call.sent === 0) call.reject(unserved(call.subject));
      return;
    }

    const { head, body } = unframe(message.data);
    if (head.type === "missing") this.#send(call);

    const whole = head.type === "reply" && call.reply.add(head, body);
    if (whole) this.#settle(call, Result.parse(decode(whole)));
  }

  #settle(call: Call, { value, error }: Result): void {
    const release = (): void => this.#publish(call, frame({ type: "taken", id: call.id }));
    if (call.onHeld && !error) call.onHeld(release);
    else release();

    if (!error) call.resolve(value);
    else call.reject(error.code ? new Problem(error.code as ProblemCode, error.message) : new Error(error.message));
  }

  #review(isCounted: boolean): void {
    for (const call of this.#calls.values()) {
      const isUnwanted = !call.isUnsafe && call.signal?.aborted;

      if (!isCounted && isUnwanted) call.reject(new Error(`"${call.subject}" was given up while NATS was away`));
      else if (this.#isLost(call))
        call.reject(new Error(`host ${call.host} went silent while serving "${call.subject}"`));
      else if (isCounted && call.ticks++ > 0) this.#poll(call);
    }
  }

  #isLost({ host, subject, isCutOff, isUnsafe, signal }: Call): boolean {
    const liveness = this.#roster.check(host);
    if (liveness !== "suspect") return liveness === "dead";

    const isBetterDropped = !isUnsafe && (signal?.aborted || this.#roster.serving(subject).length > 0);
    return isCutOff || isBetterDropped || this.#roster.silenceOf(host) >= PATIENCE;
  }
}
