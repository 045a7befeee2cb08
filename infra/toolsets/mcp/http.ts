import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { JSONRPCMessage, RequestId } from "@modelcontextprotocol/sdk/types.js";
import { Agent, buildConnector, fetch, type RequestInit as Sending } from "undici";
import { wholeBody } from "../../servers/whole-body.ts";
import { NoAnswer } from "../port.ts";
import { type Body, eventsOf } from "./bodies.ts";
import { withinGrace } from "./grace.ts";
import { httpFailure } from "./http-failure.ts";
import { failureOf, type Link, MOST_MESSAGE, tooLarge, withinDepth } from "./link.ts";

/** Node's own would give up on a call after five minutes. */
const PATIENT = { headersTimeout: 0, bodyTimeout: 0 };

export interface Endpoint {
  url: URL;
  headers: Record<string, string>;
}

/** A request that has no answer yet. */
interface Exchange {
  id: RequestId;
  hangUp: AbortController;
  isStreamed?: boolean;
  /** Where its stream can be taken up again. */
  lastEvent?: string;
}

/** The SDK's transport, which by itself would leave a request waiting when its stream breaks. */
export class HttpLink implements Link {
  onmessage: Link["onmessage"];
  onclose: Link["onclose"];

  readonly #url: URL;
  readonly #transport: StreamableHTTPClientTransport;
  readonly #calling = new Agent(PATIENT);
  readonly #listening = backgroundAgent();
  readonly #exchanges = new Map<unknown, Exchange>();
  readonly #notices = new Set<Promise<unknown>>();
  #closed: Promise<void> | undefined;

  constructor({ url, headers }: Endpoint) {
    this.#url = url;
    this.#transport = new StreamableHTTPClientTransport(url, {
      requestInit: { headers },
      fetch: (address, init = {}) => this.#fetch(address, init),
    });
    this.#transport.onmessage = (message) => this.#receive(message);
  }

  start(): Promise<void> {
    return this.#transport.start();
  }

  setProtocolVersion(version: string): void {
    this.#transport.setProtocolVersion(version);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const hasSession = this.#transport.sessionId !== undefined;

    try {
      await ("method" in message && "id" in message ? this.#ask(message, message.id) : this.#tell(message));
    } catch (error) {
      throw httpFailure(error, this.#url, hasSession);
    }
  }

  close(): Promise<void> {
    this.#closed ??= this.#close();
    return this.#closed;
  }

  /** A cancellation that is on its way must still arrive. */
  async #close(): Promise<void> {
    this.onclose?.();
    await withinGrace(Promise.allSettled(this.#notices).then(() => this.#transport.terminateSession()));

    await this.#transport.close();
    await Promise.all([this.#calling.destroy(), this.#listening.destroy()]);
  }

  async #ask(message: JSONRPCMessage, id: RequestId): Promise<void> {
    const exchange: Exchange = { id, hangUp: new AbortController() };
    const onresumptiontoken = (event: string): void => {
      exchange.lastEvent = event;
    };

    this.#exchanges.set(id, exchange);
    await this.#transport.send(message, { onresumptiontoken }).catch((error: unknown) => {
      this.#exchanges.delete(id);
      throw error;
    });

    if (!exchange.isStreamed) this.#lose(exchange);
  }

  async #tell(message: JSONRPCMessage): Promise<void> {
    const isCancel = "method" in message && message.method === "notifications/cancelled";
    const sent = this.#transport.send(message);
    this.#notices.add(sent);

    await sent.finally(() => {
      this.#notices.delete(sent);
      if (isCancel) this.#forget(message.params?.requestId);
    });
  }

  #receive(received: JSONRPCMessage): void {
    const message = withinDepth(received);
    if (!message) return;

    if (!("method" in message)) this.#forget(message.id);
    this.onmessage?.(message);
  }

  /** A stream that has just ended is given a turn to be seen to, so that its connection can be used again. */
  #forget(id: unknown): void {
    const exchange = this.#exchanges.get(id);

    this.#exchanges.delete(id);
    if (exchange) setImmediate(() => exchange.hangUp.abort());
  }

  #lose({ id }: Exchange, error?: Error): void {
    if (!this.#exchanges.has(id)) return;
    this.#receive(failureOf(id, error ?? new NoAnswer(`${this.#url.origin} broke off before it had answered.`)));
  }

  async #fetch(address: string | URL, init: RequestInit): Promise<Response> {
    const exchange = this.#exchangeOf(init);
    const isListening = init.method === "GET";
    const dispatcher = isListening ? this.#listening : this.#calling;

    // Closing destroys the connections, so the SDK's signal is not needed.
    const sending = { ...(init as Sending), dispatcher, signal: exchange?.hangUp.signal };
    const response = await fetch(address, sending).catch((error: unknown) => {
      if (exchange && isListening) this.#lose(exchange);
      throw error;
    });

    const { status, body } = response;
    const headers = [...response.headers];
    const isEvents = response.ok && /^text\/event-stream/i.test(response.headers.get("content-type") ?? "");
    if (body && isEvents) return new Response(this.#events(body, exchange), { status, headers });

    if (exchange && isListening && (status < 300 || status >= 400)) this.#lose(exchange);

    const whole = body && (await wholeBody(body, MOST_MESSAGE));
    if (whole === undefined && exchange && response.ok) this.#lose(exchange, tooLarge());
    return new Response(whole as Uint8Array<ArrayBuffer> | null, { status, headers });
  }

  #events(body: Body, exchange: Exchange | undefined): ReadableStream<Uint8Array> {
    if (!exchange) return eventsOf(body, (isTooLarge) => !isTooLarge && !this.#closed);

    const before = exchange.lastEvent;
    exchange.isStreamed = true;

    return eventsOf(body, (isTooLarge) => {
      if (isTooLarge) this.#lose(exchange, tooLarge());
      if (exchange.lastEvent === before) this.#lose(exchange);
      return this.#exchanges.has(exchange.id) && !this.#closed;
    });
  }

  /** The request that a POST carries, or that a GET takes up again. */
  #exchangeOf({ body, headers }: RequestInit): Exchange | undefined {
    if (typeof body === "string") {
      const { id, method } = JSON.parse(body);
      return method === undefined ? undefined : this.#exchanges.get(id);
    }

    const after = new Headers(headers).get("last-event-id");
    return [...this.#exchanges.values()].find(({ lastEvent }) => lastEvent === after);
  }
}

/** For the stream on which a server tells its news, which must not keep an idle process alive. */
function backgroundAgent(): Agent {
  const connect = buildConnector({});

  return new Agent({
    ...PATIENT,
    pipelining: 0,
    connect: (options, done) =>
      connect(options, (...result) => {
        result[1]?.unref();
        done(...result);
      }),
  });
}
