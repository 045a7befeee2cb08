import type { Msg, Subscription } from "nats";
import type { Reply } from "../../../commands/reply.ts";
import type { Arrival, Cluster } from "../port.ts";
import { InFlight } from "./in-flight.ts";
import type { Link } from "./link.ts";
import { COMMANDS, SIGNED_COMMANDS, textOf } from "./subjects.ts";

/** Each command goes to one host of this group. */
const GROUP = "troupe";

type Listener = Parameters<Cluster["admit"]>[0];
type Heading = Pick<Arrival, "type" | "signature">;

/** Takes in the commands that outside programs publish. */
export class Door {
  readonly #link: Link;
  readonly #subscriptions: Subscription[] = [];
  readonly #admitting = new InFlight();

  constructor(link: Link) {
    this.#link = link;
  }

  open(listener: Listener): void {
    this.#listen(COMMANDS, (tokens) => ({ type: tokens.join(".") }), listener);
    this.#listen(SIGNED_COMMANDS, signedHeading, listener);
  }

  async close(): Promise<void> {
    await Promise.all(this.#subscriptions.map((subscription) => this.#link.finish(subscription)));
    await this.#admitting.ended();
  }

  #listen(prefix: string, headingOf: (tokens: string[]) => Heading, listener: Listener): void {
    const link = this.#link;

    const admit = ({ subject, data, reply }: Msg): void => {
      const answer = reply ? (value: Reply): void => link.publish(reply, link.encode(value)) : undefined;
      const heading = headingOf(subject.slice(prefix.length + 1).split("."));
      this.#admitting.add(listener({ ...heading, body: data, answer }));
    };
    this.#subscriptions.push(link.listen(`${prefix}.>`, admit, GROUP));
  }
}

function signedHeading([name = "", roles = "", ...type]: string[]): Heading {
  return { type: type.join("."), signature: { name: textOf(name), roles: roles.split("+") } };
}
