import { hasLogin, resolveAddress } from "./address.ts";
import type { Exchange } from "./exchange.ts";
import { Miss } from "./miss.ts";

const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 5;

/** Asks for an address, and for each that it redirects to on the same origin. */
export async function follow(start: URL, ask: (url: URL) => Promise<Exchange>): Promise<Exchange> {
  let url = start;

  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const exchange = await ask(url);
    if (!REDIRECTS.includes(exchange.status)) return exchange;

    exchange.close();
    url = targetOf(exchange);
  }

  throw new Miss("lasting", `Lost: it redirects more than ${MOST_REDIRECTS} times. Give the address that it ends at.`);
}

function targetOf(exchange: Exchange): URL {
  // Headers are read as Latin-1, but servers write addresses in UTF-8.
  const location = Buffer.from(exchange.header("location") ?? "", "latin1").toString();
  const target = location === "" ? undefined : resolveAddress(location, exchange.url);

  if (!target || hasLogin(target)) {
    throw new Miss("lasting", "Lost: it redirects to no web address, or to one with a name or password.");
  }
  if (target.origin !== exchange.url.origin) {
    throw new Miss("elsewhere", `Elsewhere: it redirects to ${target.href}, on another origin.`, target);
  }

  return target;
}
