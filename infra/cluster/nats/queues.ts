import { randomUUID } from "node:crypto";
import { DiscardPolicy, type Msg, RetentionPolicy } from "nats";
import { Reply } from "../../../commands/reply.ts";
import type { Delivery, Parcel, Queues, Ticket, Worker } from "../port.ts";
import { decode, type Link } from "./link.ts";
import { Puller } from "./puller.ts";
import { type JetStream, Stream } from "./stream.ts";
import { token, WORK } from "./subjects.ts";

const MOST_WAITING = 100_000;
const HEARD = "heard";
/** How long a sender has to say that it heard a refusal. */
const HEAR_WITHIN = 2000;

interface Stored extends Parcel {
  /** Names this one putting, and the subject on which its sender listens. */
  ticket?: string;
  replyTo?: string;
}

/** One work-queue stream, with a consumer for each queue. A parcel's subject ends with its addressee. */
export class NatsQueues implements Queues {
  readonly #link: Link;
  readonly #stream: Stream;
  readonly #inbox: string;
  readonly #listeners = new Map<string, (reply: Reply) => void>();
  readonly #pullers: Puller[] = [];

  constructor(jetStream: JetStream) {
    this.#link = jetStream.link;
    this.#inbox = this.#link.inbox("host", ([ticket = ""], message) => this.#hear(ticket, message));
    this.#stream = new Stream(jetStream, {
      name: "TROUPE_WORK",
      subjects: [`${WORK}.>`],
      retention: RetentionPolicy.Workqueue,
      max_msgs: MOST_WAITING,
      discard: DiscardPolicy.New,
    });
  }

  fits(parcel: Parcel): boolean {
    return this.#link.encode(parcel).length <= this.#link.room;
  }

  async put(queue: string, parcel: Parcel, onReply?: (reply: Reply) => void): Promise<Ticket> {
    const ticket = randomUUID();
    const stored: Stored = { ...parcel, ticket, replyTo: onReply && `${this.#inbox}.${ticket}` };
    const leave = (): void => void this.#listeners.delete(ticket);
    if (onReply) this.#listeners.set(ticket, onReply);

    try {
      const seq = await this.#stream.store(subjectOf(queue, parcel.command.to), this.#link.encode(stored));

      // After a wipe, another parcel may bear the same number.
      const isQueued = async (): Promise<boolean> => storedIn(await this.#stream.get({ seq }))?.ticket === ticket;
      return { isQueued, leave };
    } catch (error) {
      leave();
      throw error;
    }
  }

  async peek(queue: string, to: string): Promise<Parcel | undefined> {
    return storedIn(await this.#stream.get({ last_by_subj: subjectOf(queue, to) }));
  }

  async depths(): Promise<Map<string, number>> {
    const depths = new Map<string, number>();

    for (const [subject, count] of Object.entries((await this.#stream.info(`${WORK}.>`))?.state.subjects ?? {})) {
      const [queue = ""] = subject.slice(WORK.length + 1).split(".");
      depths.set(queue, (depths.get(queue) ?? 0) + count);
    }
    return depths;
  }

  async remove(isChosen: (parcel: Parcel) => boolean): Promise<void> {
    for await (const message of this.#stream.messages(`${WORK}.>`)) {
      if (isChosen(storedIn(message) as Stored)) await this.#stream.remove(message.seq);
    }
  }

  async work(queue: string, worker: Worker): Promise<() => void> {
    const take = (message: Msg, count: number): Promise<void> => worker.take(this.#deliveryOf(message, count));
    const puller = new Puller(this.#link, this.#stream, {
      name: queue,
      filter: `${WORK}.${queue}.*`,
      take,
      room: () => worker.room(),
    });

    this.#pullers.push(puller);
    await puller.start();
    return () => puller.wake();
  }

  async drain(): Promise<void> {
    await Promise.all(this.#pullers.map((puller) => puller.drain()));
  }

  #deliveryOf(message: Msg, count: number): Delivery {
    const { command, from, replyTo: given } = storedIn(message) as Stored;
    const replyTo = this.#link.replyAddress(given, "host");

    const reply = async (answer: Reply): Promise<boolean> => {
      if (replyTo === undefined) return false;
      if (answer.status === "refused") return this.#isHeard(replyTo, answer);

      this.#link.publish(replyTo, this.#link.encode(answer));
      return true;
    };
    return { parcel: { command, from }, count, reply };
  }

  #isHeard(replyTo: string, refusal: Reply): Promise<boolean> {
    return this.#link.connection.request(replyTo, this.#link.encode(refusal), { timeout: HEAR_WITHIN }).then(
      (answer) => answer.string() === HEARD,
      () => false,
    );
  }

  #hear(ticket: string, { data, reply }: Msg): void {
    const listener = this.#listeners.get(ticket);
    if (reply) this.#link.publish(reply, Buffer.from(listener ? HEARD : ""));
    listener?.(Reply.parse(decode(data)));
  }
}

function subjectOf(queue: string, to: string): string {
  return `${WORK}.${queue}.${token(to)}`;
}

/** What a stranger has put in the stream is passed on as it is, to be refused like any other bad command. */
function storedIn(message: { data: Uint8Array } | undefined): Stored | undefined {
  if (!message) return undefined;

  try {
    const { command = null, from, ticket, replyTo } = Object(decode(message.data));
    return { command, from: String(from), ticket, replyTo };
  } catch {
    return { command: null as never, from: "unknown" };
  }
}
