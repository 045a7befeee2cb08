import type pg from "pg";
import { Problem } from "../../commands/problem.ts";

const CONNECT_SECONDS = 10;
const QUERY_MILLISECONDS = 30_000;
/** The type ids of `bigint` and `numeric`, `integer` and `double precision`. */
const NUMBERS = new Set([20, 1700, 23, 701]);
const BOOLEAN = 16;

/**
 * What each connection sets, whatever the server's defaults are:
 * - under read committed, a statement that follows a lock sees what the lock's last holder wrote;
 * - a wait for a lock ends before the client gives up on it, so that abandoned waiters do not pile up;
 * - a plan that is cached while a table is tiny must not go on scanning it once it is large;
 * - a scan that cannot be avoided then looks costly, which would set off the compiler.
 */
export const SESSION = `
  SET default_transaction_isolation = 'read committed';
  SET lock_timeout = '10s';
  SET enable_seqscan = off;
  SET jit = off;
`;

/** The URL's own `connect_timeout` (seconds), `query_timeout` (milliseconds) and `application_name` win. */
export function settingsOf(url: string): pg.ClientConfig {
  checkUrl(url);
  const seconds = Number(/[?&]connect_timeout=(\d+)/.exec(url)?.[1] ?? CONNECT_SECONDS);

  return {
    connectionString: url,
    fallback_application_name: "troupe",
    connectionTimeoutMillis: seconds * 1000,
    query_timeout: QUERY_MILLISECONDS,
    keepAlive: true,
    keepAliveInitialDelayMillis: 30_000,
    types: { getTypeParser: parserOf },
  };
}

/** The driver's own parsers are global, and the program around Troupe may have changed them. */
function parserOf(type: number): (text: string) => unknown {
  if (type === BOOLEAN) return (text) => text === "t";
  return NUMBERS.has(type) ? Number : String;
}

/** Pieces of a password with a bare `/`, `?` or `#` would be taken for a host or a database, and shown as such. */
function checkUrl(url: string): void {
  if (/^postgres(ql)?:\/\/[^/?#]*([/?][^@#]*)?$/i.test(url) && URL.canParse(url.replace("@/", "@host/"))) return;

  throw new Problem(
    "invalid",
    "The PostgreSQL URL cannot be read. Write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, " +
      "and percent-encode any / ? # or @ inside a part.",
  );
}
