// An HTTP API at the address that the settings chose.
import { Problem } from "../../../commands/problem.ts";
import type { Member, MemberContext, Toolset } from "../port.ts";
import { HttpClient, webAddress } from "./client.ts";
import { MEBIBYTE, type Reply, type Request } from "./exchange.ts";
import { AddressGuard } from "./guard.ts";
import { checkHeader, KEY_HEADER } from "./headers.ts";

const MOST_BYTES = 4 * MEBIBYTE;
/** These say who is asking, where a request goes, or how it is framed. */
const RESERVED_HEADERS =
  /^(host|authorization|cookie|connection|keep-alive|upgrade|te|trailer|expect|transfer-encoding|accept(-encoding)?|content-(length|type|encoding)|forwarded|proxy-.*|x-(forwarded-.*|(original|rewrite)-url|(http-)?method(-override)?))$/;

export interface ServiceConfig {
  url: string;
  headers?: Record<string, string>;
  query?: Record<string, string>;
  idempotencyKey?: string;
  allow?: string[];
  /** Whether an argument in a path may hold one. */
  slashes?: boolean;
}

export type Outgoing = Omit<Request, "most" | "signal">;

export class HttpService {
  /** Without its query. */
  readonly base: URL;
  readonly client: HttpClient;
  readonly slashes: boolean;
  readonly #headers: Record<string, string>;
  readonly #query: Record<string, string>;
  readonly #keyHeader: string;

  constructor({ url, headers = {}, query, idempotencyKey = KEY_HEADER, allow, slashes = false }: ServiceConfig) {
    this.base = webAddress(url, '"url"');
    this.slashes = slashes;
    this.#keyHeader = idempotencyKey.toLowerCase();
    this.#query = { ...Object.fromEntries(this.base.searchParams), ...query };
    this.#headers = Object.fromEntries(
      Object.entries(headers).map(([name, value]) => [name.toLowerCase(), checkHeader(name, value)]),
    );

    this.base.search = "";
    this.client = new HttpClient(new AddressGuard(allow), {
      origin: this.base.origin,
      headers: this.#headers,
      query: this.#query,
    });
  }

  /** Whether a parameter is not for a model to give. */
  reserves(place: string, name: string): boolean {
    if (place !== "header") return place === "query" && Object.hasOwn(this.#query, name);

    const header = name.toLowerCase();
    return header === this.#keyHeader || Object.hasOwn(this.#headers, header) || RESERVED_HEADERS.test(header);
  }

  async send(request: Outgoing, isWrite: boolean, { key, signal }: MemberContext): Promise<Reply> {
    if (Buffer.byteLength(request.body ?? "") > MOST_BYTES) {
      throw new Problem("invalid", "Nothing was sent: the request is over the limit of 4 MiB.");
    }

    const headers = {
      accept: "application/json, */*;q=0.8",
      ...request.headers,
      ...(isWrite && { [this.#keyHeader]: key }),
    };
    return this.client.send({ ...request, headers, most: MOST_BYTES, signal });
  }

  offering(members: Member[]): Toolset {
    return { members: async () => members, close: () => this.client.close() };
  }
}
