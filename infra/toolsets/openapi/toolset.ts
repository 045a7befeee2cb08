// A tool for each operation of an OpenAPI 3 document. The document never chooses the host.
import { Problem } from "../../../commands/problem.ts";
import { isObject, type JsonObject } from "../../../events/json.ts";
import { HttpClient, webAddress } from "../http/client.ts";
import { MEBIBYTE } from "../http/exchange.ts";
import { AddressGuard } from "../http/guard.ts";
import { checkStatus } from "../http/reply.ts";
import { HttpService, type ServiceConfig } from "../http/service.ts";
import type { Surroundings, Toolset } from "../port.ts";
import { memberOf } from "../rest/member.ts";
import { operationsOf, serverOf } from "./operations.ts";

const MOST_BYTES = 16 * MEBIBYTE;
const FETCH_WITHIN = 60_000;
const MOST_TOLD = 10;

interface Config extends ServiceConfig {
  /** A file or an address. `url` may be empty only with an address. */
  openapi: string;
}

interface Source {
  name: string;
  text: string;
}

interface Parts extends Surroundings {
  read(path: string): Source;
  decode(name: string, bytes: Uint8Array): Source;
  /** JSON or YAML. */
  parse(source: Source): unknown;
}

export async function openapiToolset(config: Config, parts: Parts): Promise<Toolset> {
  const address = /^https?:/i.test(config.openapi) ? webAddress(config.openapi, '"openapi"') : undefined;
  const source = address ? await download(address, config, parts) : parts.read(config.openapi);

  const document = parts.parse(source);
  if (!isObject(document) || !/^3(\.|$)/.test(String(document.openapi))) {
    throw new Problem("invalid", `${source.name} is not an OpenAPI 3 document. If it is Swagger 2, convert it first`);
  }

  const service = new HttpService({ ...config, url: config.url || baseOf(document, address) });
  const { operations, skipped } = operationsOf(document, service);

  const reasons = [...skipped.slice(0, MOST_TOLD), ...(skipped.length > MOST_TOLD ? ["and more"] : [])].join("; ");
  if (operations.length === 0)
    throw new Problem("invalid", `${source.name} has no operation that can be used. ${reasons}`.trim());
  if (reasons) parts.warn({ skipped: skipped.length }, `Operations of ${source.name} are left out: ${reasons}.`);

  return service.offering(operations.map((operation) => memberOf(operation, service)));
}

/** The settings chose the document's own origin, and no other. */
function baseOf(document: JsonObject, address: URL | undefined): string {
  const server = serverOf(document) ?? "/";
  const base = address && URL.canParse(server, address.href) ? new URL(server, address) : undefined;
  if (base && base.origin === address?.origin) return base.href;

  throw new Problem("invalid", 'its document may not choose the host that requests go to. Set "url"');
}

async function download(url: URL, config: Config, { clock, decode }: Parts): Promise<Source> {
  const isOfTheApi = !config.url || webAddress(config.url, '"url"').origin === url.origin;
  const client = isOfTheApi
    ? new HttpService({ ...config, url: config.url || url.origin }).client
    : new HttpClient(new AddressGuard(config.allow), { origin: url.origin, headers: {}, query: {} });

  const late = new AbortController();
  const cancel = clock.after(FETCH_WITHIN, () => late.abort());
  const name = `the document at ${url.host}`;

  try {
    const reply = await client.send({ method: "GET", url, most: MOST_BYTES, signal: late.signal });
    // Its body is left out, because it may echo a credential.
    checkStatus({ ...reply, bytes: Buffer.alloc(0) });

    if (reply.flaw) throw new Problem("invalid", `${name} ${reply.flaw}`);
    return decode(name, reply.bytes);
  } catch (error) {
    throw late.signal.aborted ? new Problem("unavailable", `${name} did not arrive in 60 seconds`) : error;
  } finally {
    cancel();
    await client.close();
  }
}
