import { AckPolicy, createInbox, type Msg, nanos, type Subscription } from "nats";
import type { Cancel } from "../../clock/port.ts";
import { InFlight } from "./in-flight.ts";
import type { Link } from "./link.ts";
import type { Stream } from "./stream.ts";

/** A message goes to another host once its own has been silent for this long. */
const ACK_WAIT = 5000;
const STILL_WORKING_EVERY = 1500;
/** A frozen host is sent messages for as long as its last pull lasts. */
const PULL_LASTS = 1000;
const RETRY_AFTER = 250;
const MOST_PULLED = 64;
/** The status with which a pull ends when it has not been filled. */
const EXPIRED = 408;

const [DONE, GIVEN_BACK, WORKING] = ["+ACK", "-NAK", "+WPI"].map((word) => Buffer.from(word)) as [
  Buffer,
  Buffer,
  Buffer,
];

interface Job {
  name: string;
  filter: string;
  room(): number;
  take(message: Msg, count: number): Promise<void>;
}

/**
 * Pulls from one durable consumer, and only as much as can start now. The client's own `consume` fetches ahead,
 * and the messages that it holds back would be given to other hosts as well.
 */
export class Puller {
  readonly #link: Link;
  readonly #stream: Stream;
  readonly #job: Job;
  readonly #inbox = createInbox();
  readonly #inHand = new InFlight();
  #subscription: Subscription | undefined;
  /** How many messages the open pull may still bring. */
  #owed = 0;
  #isMending = false;
  #isDraining = false;
  #cancel: Cancel | undefined;

  constructor(link: Link, stream: Stream, job: Job) {
    this.#link = link;
    this.#stream = stream;
    this.#job = job;
  }

  async start(): Promise<void> {
    await this.#ensure();
    this.#subscription = this.#link.listen(this.#inbox, (message) => this.#hear(message));
    this.wake();
  }

  /** Opens a pull, if there is room and none is open. */
  wake(): void {
    if (this.#owed > 0 || this.#isMending || this.#isDraining) return;

    const batch = Math.min(this.#job.room() - this.#inHand.size, MOST_PULLED);
    if (batch <= 0) return;

    const request = this.#link.encode({ batch, expires: nanos(PULL_LASTS) });
    this.#link.publish(`$JS.API.CONSUMER.MSG.NEXT.${this.#stream.name}.${this.#job.name}`, request, this.#inbox);
    this.#owed = batch;

    // A server that has restarted, or lost the consumer, says nothing.
    this.#mendAfter(2 * PULL_LASTS);
  }

  async drain(): Promise<void> {
    this.#isDraining = true;
    this.#cancel?.();

    if (this.#subscription) await this.#link.finish(this.#subscription);
    await this.#inHand.ended();
  }

  #ensure(): Promise<void> {
    return this.#stream.ensureConsumer({
      durable_name: this.#job.name,
      filter_subject: this.#job.filter,
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(ACK_WAIT),
      max_ack_pending: -1,
    });
  }

  #hear(message: Msg): void {
    const { reply, headers } = message;

    if (reply) {
      this.#owed--;
      this.#inHand.add(this.#take(message, reply), () => this.wake());
    } else if (headers?.code === EXPIRED) {
      this.#owed = 0;
    } else {
      this.#mendAfter(RETRY_AFTER);
      return;
    }

    if (this.#owed <= 0) this.#cancel?.();
    this.wake();
  }

  async #take(message: Msg, reply: string): Promise<void> {
    const stillWorking = (): void => {
      this.#link.publish(reply, WORKING);
      cancel = this.#link.clock.after(STILL_WORKING_EVERY, stillWorking);
    };
    let cancel = this.#link.clock.after(STILL_WORKING_EVERY, stillWorking);

    const isDone = !this.#isDraining && (await this.#job.take(message, deliveryCountIn(reply)).then(yes, no));
    cancel();
    this.#link.publish(reply, isDone ? DONE : GIVEN_BACK);
  }

  #mendAfter(milliseconds: number): void {
    this.#cancel?.();
    if (this.#isDraining) return;
    this.#cancel = this.#link.clock.after(milliseconds, () => void this.#mend(), { background: true });
  }

  async #mend(): Promise<void> {
    this.#isMending = true;
    const isMended = await this.#ensure().then(yes, no);
    this.#isMending = false;
    if (!isMended) return this.#mendAfter(RETRY_AFTER);

    this.#owed = 0;
    this.wake();
  }
}

const yes = (): boolean => true;
const no = (): boolean => false;

/** From `$JS.ACK.STREAM.CONSUMER.COUNT.…`, which newer servers may give with two more tokens in front. */
function deliveryCountIn(reply: string): number {
  const tokens = reply.split(".");
  return Number(tokens[tokens.length > 9 ? 6 : 4]);
}
