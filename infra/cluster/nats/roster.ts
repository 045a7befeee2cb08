import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import type { Subscription } from "nats";
import { z } from "zod";
import { mayCall, mayServe, type Rank } from "../../../commands/ranks.ts";
import { type Cancel, isRecent } from "../../clock/port.ts";
import type { Liveness, Presence } from "../../presence/port.ts";
import type { Member } from "../port.ts";
import { decode, type Link } from "./link.ts";
import { beatsOf, rankOf, ranksHeardBy, rollCallOf } from "./subjects.ts";

export const TICK = 1000;
/** In ticks. */
const SUSPECT_AFTER = 5;
const FORGET_AFTER = 3600;
/** In milliseconds. Sooner than others would suspect it. */
const DOUBTS_ITSELF_AFTER = 4000;
/** Of the messages between hosts, so that a later version can tell which it may call, and how. */
const PROTOCOL = 1;
const LAST_DATE = 8.64e15;

const Beat = z.object({
  host: z.string().regex(/^\w{1,64}$/),
  protocol: z.int(),
  name: z.string().max(300),
  since: z.number().min(0).max(LAST_DATE),
  state: z.enum(["serving", "draining", "gone"]),
  serves: z.array(z.string()),
  duties: z.array(z.string()),
});
type Beat = z.infer<typeof Beat>;

interface Peer {
  /** Absent for a host that the log names, and that has not been heard. */
  beat?: Beat;
  serves: ReadonlySet<string>;
  heardAt: number;
}

/**
 * Who is there, and what each serves, from a heartbeat a second. Silence is measured in ticks, and a tick counts
 * only after a round trip to the server. So a host that was frozen or cut off does not blame the others.
 */
export class Roster implements Presence {
  readonly host: string;
  readonly #link: Link;
  readonly #since: number;
  readonly #peers = new Map<string, Peer>();
  readonly #serves = new Set<string>();
  readonly #duties = new Set<string>();
  readonly #listeners = new Set<(isCounted: boolean) => void>();
  #state: Beat["state"] = "serving";
  #ticks = 0;
  /** When the last round trip that succeeded began. */
  #confirmedAt: number;
  #rollCalls: Subscription[] | undefined;
  #isBeatDue = false;
  #cancel: Cancel | undefined;

  constructor(link: Link) {
    this.host = (link.rank === "host" ? "" : `${link.rank}_`) + randomBytes(6).toString("hex");
    this.#link = link;
    this.#since = this.#confirmedAt = link.clock.now();
  }

  /** Learns who is there from the first host to answer, so that a short command need not wait for heartbeats. */
  async start(): Promise<void> {
    const ranks = ranksHeardBy(this.#link.rank);

    // A lower rank hears its own heartbeats too, so that one of it can answer a roll call for all.
    for (const rank of new Set([...ranks, this.#link.rank])) {
      this.#link.listen(beatsOf(rank), ({ data }) => this.#hear(Beat.parse(decode(data)), rank));
    }
    await this.#link.checkRights();

    const isAnswered = await this.#callRoll("host");
    if (!isAnswered) await Promise.all(ranks.filter((rank) => rank !== "host").map((rank) => this.#callRoll(rank)));
    this.#scheduleTick();
  }

  announce(): void {
    this.#rollCalls ??= ranksHeardBy(this.#link.rank).map((rank) =>
      this.#link.listen(rollCallOf(this.#link.rank, rank), ({ reply }) => this.#answerRoll(reply, rank)),
    );
    this.#beatSoon();
  }

  check(host: string): Liveness {
    if (host === this.host)
      return isRecent(this.#confirmedAt, this.#link.clock.now(), DOUBTS_ITSELF_AFTER) ? "alive" : "suspect";
    if (!this.#peers.has(host)) this.#peers.set(host, { serves: new Set(), heardAt: this.#ticks });

    const state = this.#peers.get(host)?.beat?.state;
    if (state === "gone") return "dead";
    if (this.silenceOf(host) >= SUSPECT_AFTER) return "suspect";
    return state === "draining" ? "draining" : "alive";
  }

  get isDraining(): boolean {
    return this.#state !== "serving";
  }

  /** In ticks. */
  silenceOf(host: string): number {
    return this.#ticks - (this.#peers.get(host)?.heardAt ?? 0);
  }

  /** The other hosts that would take a request for the subject. */
  serving(subject: string): string[] {
    if (!this.#link.isUp) return [];
    return [...this.#peers].flatMap(([host, { serves }]) =>
      serves.has(subject) && this.check(host) === "alive" ? [host] : [],
    );
  }

  members(): Member[] {
    const beats = this.#liveBeats();

    return beats.map(({ host, name, since, state, serves, duties }) => ({
      host,
      name,
      since,
      serves,
      isDraining: state === "draining",
      leads: duties.filter((duty) => leaderOf(beats, duty) === host),
    }));
  }

  offer(subject: string, isOffered: boolean): void {
    if (isOffered) this.#serves.add(subject);
    else this.#serves.delete(subject);
    this.#beatSoon();
  }

  stand(duty: string): () => boolean {
    this.#duties.add(duty);
    this.#beatSoon();
    return () => leaderOf(this.#liveBeats(), duty) === this.host;
  }

  /** Called each second, and told whether that second counted. */
  onTick(listener: (isCounted: boolean) => void): void {
    this.#listeners.add(listener);
  }

  drain(): void {
    this.#state = "draining";
    this.#beat();
  }

  close(): void {
    this.#state = "gone";
    this.#cancel?.();
    for (const subscription of this.#rollCalls ?? []) subscription.unsubscribe();
    this.#beat();
  }

  /** Whether anyone answered. */
  async #callRoll(rank: Rank): Promise<boolean> {
    const link = this.#link;
    const options = { timeout: TICK, noMux: true, reply: link.newInbox(rank) };

    const beats = await link.connection
      .request(rollCallOf(rank, link.rank), undefined, options)
      .then(({ data }) => Beat.array().parse(decode(data)))
      .catch(() => undefined);

    for (const beat of beats ?? []) if (!this.#peers.has(beat.host)) this.#hear(beat, rank);
    return beats !== undefined;
  }

  #answerRoll(reply: string | undefined, asker: Rank): void {
    const replyTo = this.#link.replyAddress(reply, asker);

    // A newcomer that missed a goodbye would wait for that host before it touched its runs.
    const gone = [...this.#peers.values()].flatMap(({ beat }) => (beat?.state === "gone" ? beat : []));
    if (replyTo) this.#link.publish(replyTo, this.#link.encode([...this.#liveBeats(), ...gone]));
  }

  /** A lower rank speaks only for itself, stands for no duty, and serves only what is its to serve. */
  #hear(given: Beat, speaker: Rank): void {
    const rank = rankOf(given.host);
    if (given.host === this.host || (speaker !== "host" && speaker !== rank)) return;

    const serves = given.serves.filter((subject) => mayServe(rank, subject));
    const beat = { ...given, serves, duties: rank === "host" ? given.duties : [] };
    const callable = serves.filter((subject) => mayCall(this.#link.rank, subject));

    this.#peers.set(beat.host, { beat, serves: new Set(callable), heardAt: this.#ticks });
  }

  #ownBeat(): Beat {
    return {
      host: this.host,
      protocol: PROTOCOL,
      name: `${hostname()}:${process.pid}`,
      since: this.#since,
      state: this.#state,
      serves: [...this.#serves],
      duties: [...this.#duties],
    };
  }

  /** Oldest first, in an order that every host agrees on. */
  #liveBeats(): Beat[] {
    const heard = [...this.#peers.values()].flatMap(({ beat }) => beat ?? []);
    const live = heard.filter(({ host }) => ["alive", "draining"].includes(this.check(host)));

    if (this.#rollCalls) live.push(this.#ownBeat());
    return live.sort((a, b) => a.since - b.since || (a.host < b.host ? -1 : 1));
  }

  #beat(): void {
    this.#isBeatDue = false;
    if (this.#rollCalls) this.#link.publish(beatsOf(this.#link.rank), this.#link.encode(this.#ownBeat()));
  }

  #beatSoon(): void {
    if (!this.#isBeatDue) queueMicrotask(() => this.#beat());
    this.#isBeatDue = true;
  }

  #scheduleTick(): void {
    if (this.#state === "gone") return;
    this.#cancel = this.#link.clock.after(TICK, () => void this.#tick(), { background: true });
  }

  async #tick(): Promise<void> {
    const beganAt = this.#link.clock.now();
    this.#beat();
    const isCounted = await this.#link.roundTrip();

    if (isCounted) {
      this.#ticks++;
      this.#confirmedAt = beganAt;
      for (const host of this.#peers.keys()) if (this.silenceOf(host) > FORGET_AFTER) this.#peers.delete(host);
    }

    for (const listener of this.#listeners) listener(isCounted);
    this.#scheduleTick();
  }
}

/** A draining host keeps a duty only while no other can take it. */
function leaderOf(beats: Beat[], duty: string): string | undefined {
  const able = beats.filter(({ duties }) => duties.includes(duty));
  return (able.find(({ state }) => state === "serving") ?? able[0])?.host;
}
