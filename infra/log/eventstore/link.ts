import { type BaseOptions, type EndPoint, EventStoreDBClient } from "@eventstore/db-client";
import { messageOf } from "../../../events/failure.ts";
import { malformed, type Settings } from "./url.ts";

/** gRPC's connectivity state. */
const READY = 2;
const KEEP_ALIVE_TIMEOUT = 10_000;
/** Without TLS the client drops credentials, so any will do. */
const PLACEHOLDER = { username: "troupe", password: "unused" };

interface Channel {
  getConnectivityState(tryToConnect: boolean): number;
  close(): void;
}

/** The client's protected members. It has no public way to see or close its channel. */
interface Internals {
  getChannel(): Promise<Channel>;
  handleError(): Promise<void>;
  supports(): Promise<boolean>;
}

let linksMade = 0;

/** One client on one channel. A link that has failed is replaced, and never mended. */
export class Link {
  readonly client: EventStoreDBClient;
  /** For every call. Credentials keep appends off BatchAppend, which ignores deadlines. A follower's reads lag. */
  readonly options: BaseOptions;
  readonly #opening: Promise<void>;
  #channel: Channel | undefined;

  constructor(settings: Settings, leader?: EndPoint) {
    const credentials = settings.credentials ?? (settings.options.tls === "false" ? PLACEHOLDER : undefined);
    this.options = { credentials, requiresLeader: true };
    this.client = clientFor(settings, leader);

    const internals = this.client as unknown as Internals;
    // Its own reconnection can close the channel under an append that is starting, which then throws uncaught.
    internals.handleError = async () => {};
    // With TLS and no user there are no credentials to send, and BatchAppend must still be avoided.
    internals.supports = async () => false;

    this.#opening = internals.getChannel().then(
      (channel) => {
        this.#channel = channel;
      },
      // The first call fails with the same error.
      () => {},
    );
  }

  get isReady(): boolean {
    return this.#channel?.getConnectivityState(false) === READY;
  }

  /** Calls that have begun go on. It waits a turn, for those that are about to begin. */
  close(): void {
    void this.#opening.then(() => setImmediate(() => this.#channel?.close()));
  }
}

function clientFor({ scheme, hosts, options }: Settings, leader: EndPoint | undefined): EventStoreDBClient {
  // Channels with equal options share a socket, and its back-off after an outage. This keeps them unequal.
  const keepalivetimeout = Number(options.keepalivetimeout ?? KEEP_ALIVE_TIMEOUT) + (linksMade++ % 1000);
  const all = { maxdiscoverattempts: 2, gossiptimeout: 2, ...options, keepalivetimeout };

  const address = leader ? `esdb://${leader.address}:${leader.port}` : `${scheme}://${hosts}`;
  const query = Object.entries(all).map(([name, value]) => `${name}=${value}`);

  try {
    return EventStoreDBClient.connectionString(`${address}?${query.join("&")}`);
  } catch (error) {
    throw malformed(messageOf(error).replace(/ at position \d+/, ""));
  }
}
