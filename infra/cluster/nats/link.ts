import { connect, ErrorCode, Events, type Msg, type NatsConnection, NatsError, nuid, type Subscription } from "nats";
import { closed, Problem } from "../../../commands/problem.ts";
import type { Rank } from "../../../commands/ranks.ts";
import { messageOf } from "../../../events/failure.ts";
import type { Clock } from "../../clock/port.ts";
import { shownAddress, unreachable } from "../../servers/address.ts";
import type { ClusterOptions } from "../port.ts";
import { optionsFrom } from "./address.ts";
import { repliesTo } from "./subjects.ts";

const CONNECT_TIMEOUT = 5000;
const RECONNECT_WAIT = 250;
/** Two pings without an answer end a connection. */
const PING_INTERVAL = 5000;
const USUAL_PAYLOAD = 1024 * 1024;
/** Left in each message for headers, and for what is wrapped round a value. */
const HEADROOM = 16 * 1024;

/** The first attempt must succeed, so that a wrong address is reported. After that it reconnects for ever. */
export async function openLink(url: string, options: ClusterOptions): Promise<Link> {
  const address = optionsFrom(url, options.dir);

  try {
    const connection = await connect({
      ...address,
      name: "troupe",
      timeout: CONNECT_TIMEOUT,
      maxReconnectAttempts: -1,
      reconnectTimeWait: RECONNECT_WAIT,
      reconnectJitterTLS: RECONNECT_WAIT,
      ignoreAuthErrorAbort: true,
      pingInterval: PING_INTERVAL,
      noAsyncTraces: true,
    });
    return new Link(connection, url, options);
  } catch (error) {
    throw whyNotConnected(url, error);
  }
}

function whyNotConnected(url: string, error: unknown): Problem {
  const { code } = Object(error);
  const wrong = (cause: string): Problem => new Problem("invalid", `NATS at ${shownAddress(url)} ${cause}`);

  if (code === ErrorCode.AuthorizationViolation) return wrong("turned down the credentials. Check TROUPE_BUS.");
  if (code === ErrorCode.ServerOptionNotAvailable) return wrong("does not offer TLS. Use nats://, or turn TLS on.");
  if (/CERT|SIGNATURE/.test(code) && !/ALERT/.test(code)) {
    const remedy = /ALTNAME/.test(code) ? "Use a name that it holds." : "Name its authority with ?ca=FILE.";
    return wrong(`has a certificate that is not trusted: ${messageOf(error)}. ${remedy}`);
  }
  return unreachable("NATS", url, messageOf(error).toLowerCase().replaceAll("_", " "));
}

/** One connection. What is published while it is down is lost, so each user of it has its own way to recover. */
export class Link {
  readonly connection: NatsConnection;
  readonly rank: Rank;
  readonly clock: Clock;
  readonly warn: ClusterOptions["warn"];
  readonly #url: string;
  readonly #stringify: ClusterOptions["stringify"];
  #isUp = true;
  #wasDenied = false;

  constructor(connection: NatsConnection, url: string, { rank = "host", clock, warn, stringify }: ClusterOptions) {
    this.connection = connection;
    this.rank = rank;
    this.clock = clock;
    this.warn = warn;
    this.#url = url;
    this.#stringify = stringify;
    void this.#followStatus();
  }

  get address(): string {
    return shownAddress(this.#url);
  }

  get outage(): Problem | undefined {
    if (this.connection.isClosed()) return closed();
    return this.#isUp ? undefined : this.unreachable("the connection was lost");
  }

  get isUp(): boolean {
    return this.#isUp && !this.connection.isClosed();
  }

  /** How many bytes of a value fit in one message. */
  get room(): number {
    const most = this.connection.info?.max_payload ?? USUAL_PAYLOAD;
    return Math.max(most - HEADROOM, most / 2);
  }

  unreachable(cause: string): Problem {
    return unreachable("NATS", this.#url, cause);
  }

  encode(value: unknown): Buffer {
    return Buffer.from(this.#stringify(value));
  }

  publish(subject: string, bytes: Uint8Array, reply?: string): void {
    try {
      if (this.isUp) this.connection.publish(subject, bytes, { reply });
    } catch (error) {
      this.warn({ subject, error }, "a message was not sent");
    }
  }

  /** Anyone on the bus can publish anything, so a message that `listener` throws on is only dropped. */
  listen(subject: string, listener: (message: Msg) => void, queue?: string): Subscription {
    const callback = (failure: NatsError | null, message: Msg): void => {
      this.#wasDenied ||= isNatsError(failure, ErrorCode.PermissionsViolation);

      try {
        if (failure && !isUnheard(message)) throw failure;
        listener(message);
      } catch (error) {
        this.warn({ subject, error }, "a message was dropped");
      }
    };
    return this.connection.subscribe(subject, { callback, queue });
  }

  /** Rejects if the server has turned down a subscription. Otherwise this process would only hear nothing. */
  async checkRights(): Promise<void> {
    await this.roundTrip();
    if (!this.#wasDenied) return;

    const remedy = `It needs the rights of the user "${this.rank}". Check TROUPE_BUS.`;
    throw new Problem("invalid", `NATS at ${this.address} does not let this login do this process's work. ${remedy}`);
  }

  /** A new subject on which only that rank can answer this process. */
  newInbox(from: Rank): string {
    return `${repliesTo(this.rank, from)}.${nuid.next()}`;
  }

  /**
   * Where a message from that rank may be answered, if anywhere. The server does not check a reply subject, so a
   * sender could name one that only this process may publish to.
   */
  replyAddress(given: unknown, from: Rank): string | undefined {
    const isInbox = typeof given === "string" && given.startsWith(`${repliesTo(from, this.rank)}.`);
    return isInbox && /^[\w.-]+$/.test(given) ? given : undefined;
  }

  /** Listens below a new inbox, and gives it. `listener` is told the tokens that follow it. */
  inbox(from: Rank, listener: (tokens: string[], message: Msg) => void): string {
    const prefix = this.newInbox(from);
    this.listen(`${prefix}.>`, (message) => listener(message.subject.slice(prefix.length + 1).split("."), message));
    return prefix;
  }

  /** Whether the server has seen all that was sent, and this process all that the server had sent by then. */
  async roundTrip(): Promise<boolean> {
    if (!this.isUp) return false;

    let cancel = (): void => {};
    const isDone = await new Promise<boolean>((resolve) => {
      // The client forgets a flush if it loses the connection meanwhile.
      cancel = this.clock.after(PING_INTERVAL, () => resolve(false), { background: true });
      this.connection.flush().then(
        () => resolve(true),
        () => resolve(false),
      );
    });

    cancel();
    return isDone;
  }

  /** Ends a subscription once the messages that are on their way to it have been handled. */
  async finish(subscription: Subscription): Promise<void> {
    if (this.isUp) subscription.drain().catch(() => {});
    await this.roundTrip();
    subscription.unsubscribe();
  }

  async close(): Promise<void> {
    await this.roundTrip();
    await this.connection.close();
  }

  async #followStatus(): Promise<void> {
    for await (const { type, data, permissionContext: denied } of this.connection.status()) {
      // A publish that is denied shows nowhere else.
      if (type === Events.Error) this.warn({ server: this.address, error: data, ...denied }, "NATS reported an error");
      if (type !== Events.Disconnect && type !== Events.Reconnect) continue;

      this.#isUp = type === Events.Reconnect;
      this.warn({ server: this.address }, this.#isUp ? "NATS is back" : "the connection to NATS was lost");
    }
  }
}

/** The server's word that nobody was subscribed to what this answers. */
export function isUnheard(message: Msg | undefined): boolean {
  return message?.headers?.code === Number(ErrorCode.NoResponders);
}

export function decode(bytes: Uint8Array): unknown {
  return JSON.parse(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString());
}

export function isNatsError(error: unknown, ...codes: string[]): error is NatsError {
  return error instanceof NatsError && codes.includes(error.code);
}
