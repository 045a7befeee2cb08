import { STATUS_CODES } from "node:http";
import querystring from "node:querystring";
import { type Dispatcher, request } from "undici";
import { neverConnected } from "./never-connected.ts";
import { Overheard } from "./overheard.ts";
import type { GenerateOptions } from "./port.ts";

type WireOptions = Pick<GenerateOptions, "signal" | "onProgress">;
type Outgoing = { url: string } & Pick<Dispatcher.RequestOptions, "method" | "headers" | "body">;

const BODILESS = [204, 205, 304];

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
    this.#isDispatched ||= !this.#hangUp.signal.aborted;

    try {
      // It follows no redirect, which would take the key to an address that nobody configured.
      const answer = await request(url, { signal: this.#hangUp.signal, headersTimeout: 0, bodyTimeout: 0, ...sent });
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

  async #outgoing(input: string | URL | Request, init: RequestInit | undefined): Promise<Outgoing> {
    const isPlain = !(input instanceof Request) && typeof init?.body === "string";
    const whole = isPlain ? undefined : new Request(input, init);
    const headers = whole?.headers ?? new Headers(init?.headers);

    headers.set("accept-encoding", "identity");
    if (this.#basicAuth && !headers.has("authorization")) headers.set("authorization", this.#basicAuth);

    return {
      url: whole?.url ?? String(input),
      method: (whole?.method ?? init?.method?.toUpperCase() ?? "GET") as Dispatcher.HttpMethod,
      headers: Object.fromEntries(headers),
      body: whole ? await whole.text() : (init?.body as string),
    };
  }

  #responseOf({ statusCode: status, headers, body }: Dispatcher.ResponseData): Response {
    const chunks: AsyncIterator<Uint8Array> = body[Symbol.asyncIterator]();

    // A body that nobody reads still fails when the wire is closed.
    body.on("error", () => {});

    const tapped = new ReadableStream<Uint8Array>({
      pull: async (stream) => {
        const { done, value: bytes } = await chunks.next();

        if (done) {
          this.overheard.end();
          return stream.close();
        }

        this.#options.onProgress();
        this.overheard.hear(bytes);
        stream.enqueue(bytes);
      },
    });

    const fields = Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]);
    return new Response(BODILESS.includes(status) ? null : tapped, {
      status,
      statusText: STATUS_CODES[status],
      headers: fields,
    });
  }
}
