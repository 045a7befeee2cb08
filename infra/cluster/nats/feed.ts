import { headers, nanos, type StoredMsg } from "nats";
import { Problem } from "../../../commands/problem.ts";
import { addresseeOf, rootOf } from "../../../events/address.ts";
import type { Envelope } from "../../../events/envelope.ts";
import { ERASED, START } from "../../log/port.ts";
import type { Feed, FeedEnd } from "../port.ts";
import { decode, type Link } from "./link.ts";
import { type JetStream, Stream } from "./stream.ts";
import { EVENTS, token } from "./subjects.ts";

/** There is no limit by age, because the last event says where the relay goes on from. */
const MOST_KEPT = 1_000_000;
const DESCRIPTION = "The events of the Troupe log ";

/** A stream over the event subjects. Each event names the sequence number before it, so none is stored twice. */
export class NatsFeed implements Feed {
  readonly #link: Link;
  readonly #stream: Stream;

  constructor(jetStream: JetStream) {
    this.#link = jetStream.link;
    this.#stream = new Stream(jetStream, {
      name: "TROUPE_EVENTS",
      subjects: [`${EVENTS}.>`],
      max_msgs: MOST_KEPT,
      duplicate_window: nanos(10_000),
    });
  }

  async source(): Promise<string | undefined> {
    return (await this.#stream.info())?.config.description?.replace(DESCRIPTION, "");
  }

  async end(log: string): Promise<FeedEnd> {
    const { config, state } = await this.#stream.ensure(DESCRIPTION + log);

    // An operator may have made it beforehand, with settings of their own.
    if (!config.description && state.last_seq === 0) await this.#stream.describe(DESCRIPTION + log);
    else if (config.description !== DESCRIPTION + log) {
      throw new Problem("invalid", `NATS at ${this.#link.address} carries the events of another log.`);
    }

    for (let seq = state.last_seq; seq > 0 && seq >= state.first_seq; seq--) {
      const event = eventIn(await this.#stream.get({ seq }));
      if (event) return { position: event.position, sequence: state.last_seq };
    }
    return { position: START, sequence: state.last_seq };
  }

  async extend({ position, sequence }: FeedEnd, events: Envelope[]): Promise<FeedEnd> {
    const stored = events.map((event, index) => {
      // Set by hand, because the client leaves out an expectation of zero.
      const expectation = headers();
      expectation.set("Nats-Expected-Last-Sequence", String(sequence + index));

      const subject = `${EVENTS}.${token(addresseeOf(event.stream))}.${event.type}`;
      const expect = { streamName: this.#stream.name, lastMsgID: events[index - 1]?.id };
      const options = { msgID: event.id, headers: expectation, expect };
      return this.#stream.publish(subject, this.#fitted(event), options);
    });

    await Promise.allSettled(stored);
    await Promise.all(stored);
    return { position: events.at(-1)?.position ?? position, sequence: sequence + events.length };
  }

  /** A run and another actor may have the same id, and so the same subjects. */
  async erase(root: string): Promise<void> {
    for await (const message of this.#stream.messages(`${EVENTS}.${token(addresseeOf(root))}.>`)) {
      const event = eventIn(message);
      if (event && rootOf(event.stream) === root && event.type !== ERASED) await this.#stream.remove(message.seq);
    }
  }

  discard(): Promise<void> {
    return this.#stream.discard();
  }

  /** Leaves out the largest fields until the event fits in a message, and names them. */
  #fitted(event: Envelope): Uint8Array {
    const whole = this.#link.encode(event);
    if (whole.length <= this.#link.room) return whole;

    const sizes = Object.entries(event.data).map(([field, value]) => ({
      field,
      size: this.#link.encode(value).length,
    }));
    const data = { ...event.data };
    const omitted: string[] = [];
    let excess = whole.length - this.#link.room;

    for (const { field, size } of sizes.sort((a, b) => b.size - a.size)) {
      if (excess <= 0) break;
      delete data[field];
      omitted.push(field);
      excess -= size;
    }
    return this.#link.encode({ ...event, data, omitted });
  }
}

/** A stranger may have published on an event's subject. */
function eventIn(message: StoredMsg | undefined): Envelope | undefined {
  return message?.header?.get("Nats-Expected-Stream") ? (decode(message.data) as Envelope) : undefined;
}
