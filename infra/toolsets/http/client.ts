// Pooled connections, credentials that stay with their origin, and redirects.
import { Pool } from "undici";
import { Problem } from "../../../commands/problem.ts";
import { exchange, type Reply, type Request } from "./exchange.ts";
import type { AddressGuard } from "./guard.ts";

const MOST_REDIRECTS = 5;
const MOST_ORIGINS = 64;
const MOST_CONNECTIONS = 32;
const LONGEST_ADDRESS = 16_000;
const SHORTEST_SECRET = 8;
const REDIRECTS = [301, 302, 303, 307, 308];

const USUAL_HEADERS = { "user-agent": "Troupe", "accept-encoding": "gzip, br" };

/** The origin that the settings chose. It alone gets the credentials, and it alone is not guarded. */
export interface Home {
  origin: string;
  /** By their names in lower case. */
  headers: Record<string, string>;
  query: Record<string, string>;
}

export class HttpClient {
  readonly #guard: AddressGuard;
  readonly #home: Home | undefined;
  /** The least recently used comes first. */
  readonly #pools = new Map<string, Pool>();

  constructor(guard: AddressGuard, home?: Home) {
    this.#guard = guard;
    this.#home = home;
  }

  /** Only a GET or a HEAD follows a redirect: for anything else, that would be to send it again. */
  async send(first: Request): Promise<Reply> {
    let request = first;
    let home = this.#home;

    for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
      const { url } = request;
      if (url.href.length > LONGEST_ADDRESS) throw invalid("The address is over the limit of 16,000 characters.");

      // Once it has been elsewhere, a stranger has chosen its path.
      if (url.origin !== home?.origin) home = undefined;

      const reply = await exchange(this.#poolOf(url.origin), dressed(request, home));
      const { location } = reply.headers;
      if (!REDIRECTS.includes(reply.status) || !location || !["GET", "HEAD"].includes(request.method)) return reply;

      request = this.#redirected(request, webAddress(location, "The address of the redirect", url));
    }

    throw invalid(`${first.url.host} redirected more than ${MOST_REDIRECTS} times.`);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#pools.values()].map((pool) => pool.destroy()));
  }

  #redirected(request: Request, url: URL): Request {
    if (url.origin === request.url.origin) return { ...request, url };

    // Servers often copy the query into a redirect.
    const query = this.#home?.query ?? {};
    url.search = pairsOf(url, (name, value) => query[name] !== value).join("&");

    // A page for signing in is often given the whole address, to return to.
    if (Object.values(query).some((value) => value.length >= SHORTEST_SECRET && holds(url, value))) {
      throw invalid(`A redirect to ${url.host} was not followed, because its address holds a value of "query".`);
    }

    return { ...request, url, headers: { accept: request.headers?.accept ?? "*/*" } };
  }

  #poolOf(origin: string): Pool {
    const connect = origin === this.#home?.origin ? undefined : this.#guard.connect;
    // The caller's signal bounds the time.
    const options = { connect, connections: MOST_CONNECTIONS, pipelining: 1, headersTimeout: 0, bodyTimeout: 0 };
    const pool = this.#pools.get(origin) ?? new Pool(origin, options);

    this.#pools.delete(origin);
    this.#pools.set(origin, pool);

    for (const [oldest, unused] of this.#pools) {
      if (this.#pools.size <= MOST_ORIGINS) break;
      this.#pools.delete(oldest);
      unused.close(() => {});
    }

    return pool;
  }
}

/** An http or https address. The text is never repeated, since it may hold a secret. */
export function webAddress(text: string, subject: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:")
    throw invalid(`${subject} must start with http:// or https://.`);
  if (url.username || url.password) throw invalid(`${subject} must hold no name or password.`);

  return url;
}

export function pairOf(name: string, value: string): string {
  return `${encodeURIComponent(name.toWellFormed())}=${encodeURIComponent(value.toWellFormed())}`;
}

/** Byte by byte, however many times it was encoded. */
export function percentDecoded(text: string): string {
  return text.replace(/%(?:25)*([\da-f]{2})/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

function holds({ href }: URL, value: string): boolean {
  return percentDecoded(href).includes(percentDecoded(encodeURIComponent(value.toWellFormed())));
}

function dressed(request: Request, home: Home | undefined): Request {
  const { headers = {}, query = {} } = home ?? {};
  const url = new URL(request.url);

  const own = pairsOf(url, (name) => !Object.hasOwn(query, name));
  url.search = [...own, ...Object.entries(query).map(([name, value]) => pairOf(name, value))].join("&");
  return { ...request, url, headers: { ...USUAL_HEADERS, ...request.headers, ...headers } };
}

/** Each as it is spelt, because a signed address must not change. */
function pairsOf({ search }: URL, keeps: (name: string, value: string) => boolean): string[] {
  const isKept = (pair: string): boolean => [...new URLSearchParams(pair)].some(([name, value]) => keeps(name, value));
  return search.slice(1).split("&").filter(isKept);
}

function invalid(message: string): Problem {
  return new Problem("invalid", message);
}
