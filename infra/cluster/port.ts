import type { Command } from "../../commands/command.ts";
import type { Problem } from "../../commands/problem.ts";
import type { Rank } from "../../commands/ranks.ts";
import type { Refused, Reply } from "../../commands/reply.ts";
import type { Position } from "../../events/commit.ts";
import type { Envelope } from "../../events/envelope.ts";
import type { Bus, Stop } from "../bus/port.ts";
import type { Clock } from "../clock/port.ts";
import type { Presence } from "../presence/port.ts";

/** What joins processes that share no files. All of it can be lost: the log holds the truth. */
export interface Cluster {
  readonly bus: Bus;
  readonly presence: Presence;
  readonly queues: Queues;
  readonly deadLetters: DeadLetters;
  readonly feed: Feed;
  /** Why the server cannot be reached just now, if it cannot. */
  readonly outage: Problem | undefined;

  /** The hosts that are alive, oldest first. */
  members(): Member[];

  /** Offers this host for a duty. The function says whether the duty is now its own. Two may think so at once. */
  stand(duty: string): () => boolean;

  /** Takes a share of the commands that outside programs publish. */
  admit(listener: (arrival: Arrival) => Promise<void>): void;

  /** Is given each request that this host answered and whose caller never took the reply. */
  onUnclaimed(listener: (unclaimed: Unclaimed) => Promise<void>): void;

  /** Takes nothing new, and resolves once all that was taken is done. After `grace` it gives up what is repeatable. */
  drain(grace: number): Promise<void>;

  close(): Promise<void>;
}

/** What an adapter is given. */
export interface ClusterOptions {
  /** Files that the address names are found from here. */
  dir: string;
  /** What this process may serve and call. The default is `host`. */
  rank?: Rank;
  clock: Clock;
  /** Writes a value as JSON, without this process's secrets. */
  stringify(value: unknown): string;
  warn(fields: Record<string, unknown>, message: string): void;
}

/** A command from an outside program, unchecked. */
export interface Arrival {
  type: string;
  /** Who the server let its sender claim to be. It never comes from the body. A name that cannot be read is absent. */
  signature?: { name: string | undefined; roles: string[] };
  body: Uint8Array;
  /** Absent if the sender awaits none. */
  answer?(reply: Reply): void;
}

export interface Unclaimed {
  subject: string;
  request: unknown;
  reply: unknown;
  wasAborted: boolean;
  /** Aborted if the caller comes for it after all. */
  taken: AbortSignal;
}

export interface Member {
  host: string;
  /** Its machine and process, for people. */
  name: string;
  since: number;
  isDraining: boolean;
  /** Subjects of the bus. */
  serves: string[];
  leads: string[];
}

/** A host that has the log always stands for the relay, so one of them leads. */
export function hasHostsOfActors(cluster: Cluster | undefined): boolean {
  return cluster?.members().some(({ leads }) => leads.length > 0) ?? false;
}

export interface Parcel {
  command: Command;
  from: string;
}

/** A sender's hold on a parcel that it has queued. */
export interface Ticket {
  /** False once a host has dealt with it, or the server has lost it. */
  isQueued(): Promise<boolean>;
  /** Stops listening for replies. The parcel stays. */
  leave: Stop;
}

export interface Delivery {
  /** As it was found in the queue, unchecked. */
  parcel: Parcel;
  /** How often it has been handed to a host, this time included. */
  count: number;
  /** Resolves to whether the sender was still there to hear it. */
  reply(reply: Reply): Promise<boolean>;
}

export interface Worker {
  /** How many parcels it could start on now. */
  room(): number;
  /** The parcel leaves its queue when this resolves. If it rejects, or the host dies, another host gets it. */
  take(delivery: Delivery): Promise<void>;
}

/** Commands that wait for a host. Each goes to one host at a time. */
export interface Queues {
  fits(parcel: Parcel): boolean;
  put(queue: string, parcel: Parcel, onReply?: (reply: Reply) => void): Promise<Ticket>;
  /** The newest parcel that waits in a queue for this addressee. */
  peek(queue: string, to: string): Promise<Parcel | undefined>;
  /** How many parcels each queue holds, of those that hold any. */
  depths(): Promise<Map<string, number>>;
  /** Takes parcels out of every queue. Their senders are not told. */
  remove(isChosen: (parcel: Parcel) => boolean): Promise<void>;
  /** Works until the host drains. Call the result when room has come free. */
  work(queue: string, worker: Worker): Promise<() => void>;
}

export interface DeadLetter extends Parcel {
  n: number;
  /** ISO 8601. */
  at: string;
  refusal: Refused;
}

/** Commands that were given up on, or refused when their senders were no longer listening. */
export interface DeadLetters {
  add(parcel: Parcel, refusal: Refused): Promise<void>;
  /** Oldest first. */
  all(): AsyncIterable<DeadLetter>;
  get(n: number): Promise<DeadLetter | undefined>;
  newestFor(to: string): Promise<DeadLetter | undefined>;
  remove(n: number): Promise<void>;
}

/** A place in the feed: the position of an event, and its number there. */
export interface FeedEnd {
  position: Position;
  sequence: number;
}

/** The log's events, as subscribers get them. */
export interface Feed {
  /** The id of the log that it carries, unless it has never been opened. */
  source(): Promise<string | undefined>;
  /** Where it ends. It is made for `log` if it is missing, and rejects if it carries another. */
  end(log: string): Promise<FeedEnd>;
  /** Adds events, in order, only while the feed goes on from `end`. After a rejection, ask where it ends. */
  extend(end: FeedEnd, events: Envelope[]): Promise<FeedEnd>;
  /** Removes the events of a root's tree, but for its tombstone. */
  erase(root: string): Promise<void>;
  discard(): Promise<void>;
}
