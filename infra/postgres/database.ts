import pg from "pg";
import { closed } from "../../commands/problem.ts";
import { problemOf, refusalIn, unknownFate } from "./failure.ts";
import { SESSION, settingsOf } from "./settings.ts";

/** How long a spare connection is kept, in milliseconds. One is kept for good. */
const IDLE = 30_000;

type Outcome<Row> = { rows: Row[] } | { error: unknown; mayHaveRun: boolean };

/**
 * A few connections to one database. It offers no transactions: each call is one exchange that the server commits
 * by itself, so a frozen client holds up no other writer.
 *
 * Text with values is one statement, prepared once on each connection. Text alone may be several, which run as one
 * transaction and give the rows of the last.
 */
export class Database {
  readonly url: string;
  readonly #pool: pg.Pool;
  readonly #names = new Map<string, string>();
  readonly #calls = new Set<Promise<unknown>>();
  /** How many connections had been lost when each of the present ones was made. */
  readonly #births = new WeakMap<pg.PoolClient, number>();
  #losses = 0;
  #closed: Promise<void> | undefined;

  constructor(url: string, connections: number) {
    const size = { min: 1, max: connections, idleTimeoutMillis: IDLE };

    this.url = url;
    this.#pool = new pg.Pool({ ...settingsOf(url), ...size, allowExitOnIdle: true });
    // The pool drops a broken connection itself, and a call that was using it is told.
    this.#pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  }

  /** Rejects only with a `Problem`. */
  read<Row>(text: string, values?: unknown[]): Promise<Row[]> {
    return this.#track(this.#call<Row>(text, values, problemOf));
  }

  /** The statement must be safe to send twice. A `Problem` means that nothing was written. */
  write<Row>(text: string, values?: unknown[]): Promise<Row[]> {
    return this.#track(this.#call<Row>(text, values, unknownFate));
  }

  /** Lets the calls under way finish. */
  close(): Promise<void> {
    this.#closed ??= Promise.allSettled(this.#calls).then(() => this.#pool.end());
    return this.#closed;
  }

  #track<Result>(call: Promise<Result>): Promise<Result> {
    this.#calls.add(call);
    return call.finally(() => this.#calls.delete(call));
  }

  /** A connection can die unnoticed while it is idle, so a call that gets no answer is sent once more on a new one. */
  async #call<Row>(text: string, values: unknown[] | undefined, unanswered: typeof unknownFate): Promise<Row[]> {
    if (this.#closed) throw closed();
    const query = values ? { text, values, name: this.#nameOf(text) } : { text };

    const first = await this.#attempt<Row>(query);
    if ("rows" in first) return first.rows;
    if (!first.mayHaveRun) throw problemOf(first.error, this.url);

    const second = this.#closed ? first : await this.#attempt<Row>(query);
    if ("rows" in second) return second.rows;
    throw unanswered(second.error, this.url);
  }

  async #attempt<Row>(query: pg.QueryConfig): Promise<Outcome<Row>> {
    let client: pg.PoolClient | undefined;

    try {
      client = await this.#connect();
      const result = await client.query(query);
      client.release();
      return { rows: (Array.isArray(result) ? result.at(-1) : result).rows };
    } catch (error) {
      const mayHaveRun = client !== undefined && !refusalIn(error, this.url);
      if (mayHaveRun) this.#losses++;
      if (client) discard(client);
      return { error, mayHaveRun };
    }
  }

  /** Whatever took one connection has probably taken the others of its age. */
  async #connect(): Promise<pg.PoolClient> {
    for (;;) {
      const client = await this.#pool.connect();
      if (!this.#births.has(client)) return this.#setUp(client);
      if (this.#births.get(client) === this.#losses) return client;
      discard(client);
    }
  }

  async #setUp(client: pg.PoolClient): Promise<pg.PoolClient> {
    try {
      await client.query(SESSION);
      this.#births.set(client, this.#losses);
      return client;
    } catch (error) {
      discard(client);
      throw error;
    }
  }

  #nameOf(text: string): string {
    const name = this.#names.get(text) ?? `troupe_${this.#names.size}`;
    this.#names.set(text, name);
    return name;
  }
}

/** It does not wait for the goodbye of a server that may have stalled. */
function discard(client: pg.PoolClient): void {
  client.release(true);
  client.connection.stream.destroy();
}
