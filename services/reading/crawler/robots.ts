import { textOf } from "../formats/characters.ts";
import { type Exchange, USER_AGENT } from "./exchange.ts";
import { Miss, missOfStatus } from "./miss.ts";
import { follow } from "./redirects.ts";

/** The standard lets a crawler stop reading here. */
const MOST_BYTES = 512 * 1024;
const LONGEST_DELAY_MS = 30_000;

export interface Robots {
  allows(url: URL): boolean;
  /** Milliseconds between requests. */
  delay: number;
}

/** Rejects with a `Miss` if the rules cannot be known. Nothing is allowed then. */
export async function fetchRobots(origin: string, ask: (url: URL) => Promise<Exchange>): Promise<Robots> {
  const url = new URL("/robots.txt", origin);
  const text = await rulesAt(url, ask).catch(explain);

  // Its types describe an ES module, and it is not one.
  const { default: exported } = await import("robots-parser");
  const rules = (exported as unknown as typeof exported.default)(url.href, text);

  return {
    allows: ({ href }) => rules.isAllowed(href, USER_AGENT) === true,
    delay: Math.min((rules.getCrawlDelay(USER_AGENT) ?? 0) * 1000, LONGEST_DELAY_MS),
  };
}

async function rulesAt(url: URL, ask: (url: URL) => Promise<Exchange>): Promise<string> {
  const exchange = await follow(url, ask);

  try {
    if (exchange.status < 300) return textOf(await exchange.start(MOST_BYTES)) ?? "";

    const miss = missOfStatus(exchange.status);
    if (miss.kind === "passing") throw miss;
    return "";
  } finally {
    exchange.close();
  }
}

/** It is never a reason to drop a page that was read before. */
function explain(error: unknown): never {
  if (!(error instanceof Miss)) throw error;
  throw new Miss("passing", `Its robots.txt cannot be read, so nothing is crawled. ${error.message}`, error.movedTo);
}
