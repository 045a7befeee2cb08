import { STATUS_CODES } from "node:http";
import querystring from "node:querystring";
import { type Dispatcher, request } from "undici";
import { abortable } from "../clock/port.ts";
import { neverConnected } from "../servers/causes.ts";
import { asBytes, decoded } from "./incoming.ts";
import { Overheard } from "./overheard.ts";
import type { GenerateOptions } from "./port.ts";

/** A stream spends some 300 bytes on each token, and the largest batch of vectors takes half of this. */
const MOST_BYTES = 256 * 1024 * 1024;
/** The SDKs read an unfinished line again with each piece of it that arrives. */
const LONGEST_EVENT = 4 * 1024 * 1024;

type WireOptions = Pick<GenerateOptions, "signal" | "onProgress"> & {
  /** The answer is one piece of JSON, and not a stream of events. */
  isWhole?: boolean;
};
type Outgoing = { url: string } & Pick<Dispatcher.RequestOptions, "method" | "headers" | "body">;

const BODILESS = [204, 205, 304];

/**
 * These override the process's dispatcher, which the program around Troupe may have set. Deadlines are the caller's,
 * and a redirect would take the key to an address that nobody configured.
 */
const SENDING = { headersTimeout: 0, bodyTimeout: 0, maxRedirections: 0 };

/**
 * The connection of one request, lent to an SDK as its `fetch`. The SDKs differ in when they hang up and in
 * what they hide, so both are settled here: only the caller's signal and `close` end a request, and every
 * byte of the response is overheard.
 */
export class Wire {
  /** The service's address, without the name and password that it may have been given with. */
  readonly baseUrl: string;
  readonly overheard = new Overheard();
  response: Response | undefined;
  /** Why there is no response, if the request was sent and none came. */
  unreachable: unknown;
  /** The limit that the reply passed, if it was dropped for that. */
  excess: string | undefined;

  readonly #basicAuth: string | undefined;
  readonly #options: WireOptions;
  readonly #hangUp = new AbortController();
  #isDispatched = false;

  constructor(url: URL, options: WireOptions) {
    const login = querystring.unescape(`${url.username}:${url.password}`);

    this.baseUrl = url.origin + url.pathname.replace(/\/+$/, "");
    this.#basicAuth = login === ":" ? undefined : `Basic ${Buffer.from(login).toString("base64")}`;
    this.#options = options;
    options.signal.addEventListener("abort", this.close);
  }

  /** The service surely did no work: the request never left, or it was answered with an error status. */
  get isFree(): boolean {
    if (this.response) return !this.response.ok;
    return !this.#isDispatched || neverConnected(this.unreachable);
  }

  /** Node's own `fetch` would cost as much again as all the rest of an agent's turn. */
  readonly fetch = async (input: string | URL | Request, init?: RequestInit): Promise<Response> => {
    const { url, ...sent } = await this.#outgoing(input, init);
    const { signal } = this.#hangUp;
    this.#isDispatched ||= !signal.aborted;

    try {
      // Left to itself, a request notices an abort only once it has a connection.
      const answer = await abortable(signal, () => request(url, { signal, ...SENDING, ...sent }));
      this.response = this.#responseOf(answer);
      return this.response;
    } catch (thrown) {
      this.unreachable = thrown;
      throw thrown;
    }
  };

  readonly close = (): void => {
    this.#options.signal.removeEventListener("abort", this.close);
    if (!this.overheard.hasEnded) this.#hangUp.abort();
  };

  /** A service that has gone astray may never end its reply, and never stall either. */
  readonly giveUp = (limit: string): never => {
    this.excess = limit;
    throw new Error(`The reply is over the limit of ${limit}.`);
  };

  async #outgoing(input: string | URL | Request, init: RequestInit | undefined): Promise<Outgoing> {
    const isPlain = !(input instanceof Request) && typeof init?.body === "string";
    const whole = isPlain ? undefined : new Request(input, init);
    const headers = whole?.headers ?? new Headers(init?.headers);

    headers.set("accept-encoding", "identity");
    // Firewalls often turn away a request without one.
    if (!headers.has("user-agent")) headers.set("user-agent", "Troupe");
    if (this.#basicAuth && !headers.has("authorization")) headers.set("authorization", this.#basicAuth);

    return {
      url: whole?.url ?? String(input),
      method: (whole?.method ?? init?.method?.toUpperCase() ?? "GET") as Dispatcher.HttpMethod,
      headers: Object.fromEntries(headers),
      body: whole ? await whole.text() : (init?.body as string),
    };
  }

  #responseOf({ statusCode: status, headers, body }: Dispatcher.ResponseData): Response {
    const chunks: AsyncIterator<Uint8Array> = decoded(body, headers)[Symbol.asyncIterator]();

    const tapped = new ReadableStream<Uint8Array>({
      pull: async (stream) => {
        const { done, value: bytes } = await chunks.next();

        if (done) {
          this.overheard.end();
          return stream.close();
        }

        this.#options.onProgress();
        this.overheard.hear(bytes);

        if (this.overheard.bytes > MOST_BYTES) this.giveUp("256 MiB");
        if (this.overheard.lineLength > LONGEST_EVENT && !this.#options.isWhole) this.giveUp("4 MiB in one event");
        stream.enqueue(bytes);
      },
    });

    return new Response(BODILESS.includes(status) ? null : tapped, {
      status,
      statusText: STATUS_CODES[status],
      headers: asBytes(headers),
    });
  }
}
