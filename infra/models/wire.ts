import querystring from "node:querystring";
import { neverConnected } from "./never-connected.ts";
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

  readonly fetch = async (input: string | URL | Request, init?: RequestInit): Promise<Response> => {
    const request = new Request(input, init);
    if (this.#basicAuth && !request.headers.has("authorization")) {
      request.headers.set("authorization", this.#basicAuth);
    }

    this.#isDispatched ||= !this.#hangUp.signal.aborted;

    try {
      // A redirect would take the key to an address that nobody configured.
      this.response = await fetch(request, { signal: this.#hangUp.signal, redirect: "manual" });
    } catch (thrown) {
      this.unreachable = thrown;
      throw thrown;
    }

    return new Response(this.response.body?.pipeThrough(this.#tap()), this.response);
  };

  readonly close = (): void => {
    this.#options.signal.removeEventListener("abort", this.close);
    this.#hangUp.abort();
  };

  /** A service that has gone astray may never end its reply, and never stall either. */
  readonly giveUp = (limit: string): never => {
    this.excess = limit;
    throw new Error(`The reply is over the limit of ${limit}.`);
  };

  #tap(): TransformStream<Uint8Array, Uint8Array> {
    return new TransformStream({
      transform: (bytes, stream) => {
        this.#options.onProgress();
        this.overheard.hear(bytes);

        if (this.overheard.bytes > MOST_BYTES) this.giveUp("256 MiB");
        if (this.overheard.lineLength > LONGEST_EVENT && !this.#options.isWhole) this.giveUp("4 MiB in one event");
        stream.enqueue(bytes);
      },
      flush: () => this.overheard.end(),
    });
  }
}
