import type { StoredMsg } from "nats";
import type { Refused } from "../../../commands/reply.ts";
import type { DeadLetter, DeadLetters, Parcel } from "../port.ts";
import { decode, type Link } from "./link.ts";
import { type JetStream, Stream } from "./stream.ts";
import { DEAD, token } from "./subjects.ts";

/** Beyond this many, the oldest go. */
const MOST_KEPT = 10_000;

export class NatsDeadLetters implements DeadLetters {
  readonly #link: Link;
  readonly #stream: Stream;

  constructor(jetStream: JetStream) {
    this.#link = jetStream.link;
    this.#stream = new Stream(jetStream, { name: "TROUPE_DEAD", subjects: [`${DEAD}.*`], max_msgs: MOST_KEPT });
  }

  async add({ command, from }: Parcel, refusal: Refused): Promise<void> {
    await this.#stream.store(subjectOf(refusal.to), this.#link.encode({ command, from, refusal }));
  }

  async *all(): AsyncGenerator<DeadLetter> {
    for await (const message of this.#stream.messages(`${DEAD}.*`)) yield letterIn(message) as DeadLetter;
  }

  async get(n: number): Promise<DeadLetter | undefined> {
    return letterIn(await this.#stream.get({ seq: n }));
  }

  async newestFor(to: string): Promise<DeadLetter | undefined> {
    return letterIn(await this.#stream.get({ last_by_subj: subjectOf(to) }));
  }

  remove(n: number): Promise<void> {
    return this.#stream.remove(n);
  }
}

/** A lone `%` is no id's token. */
function subjectOf(to: string | undefined): string {
  return `${DEAD}.${to ? token(to) : "%"}`;
}

function letterIn(message: StoredMsg | undefined): DeadLetter | undefined {
  return message && { n: message.seq, at: message.time.toISOString(), ...Object(decode(message.data)) };
}
