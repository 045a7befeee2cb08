import { connect } from "node:net";
import pg from "pg";
import { abortable } from "../../clock/port.ts";
import type { Page } from "../database/page.ts";
import { rowMaker } from "../sql/rows.ts";
import { cellOf } from "./cells.ts";

/** The driver holds a row whole before it hands it over. */
const MOST_BETWEEN_ROWS = 8 * 2 ** 20;
const CANCEL_REQUEST = 80_877_102;
const CANCEL_WITHIN = 2000;

/** The server sent more than is wanted, and the rest was not read. */
export class Overflow extends Error {}

/** One call's use of a pooled connection. Once it has been stopped, it sends nothing more. */
export class Session {
  readonly #client: pg.PoolClient;
  readonly #signal: AbortSignal;
  readonly #halt = new AbortController();
  #unread = 0;

  constructor(client: pg.PoolClient, signal: AbortSignal) {
    this.#client = client;
    this.#signal = signal;

    if (signal.aborted) this.#stop();
    signal.addEventListener("abort", this.#stop);
    client.connection.stream.on("data", this.#count);
  }

  get isStopped(): boolean {
    return this.#halt.signal.aborted;
  }

  async send(query: string | (pg.QueryConfig & { query_timeout?: number })): Promise<void> {
    await abortable(this.#halt.signal, () => this.#client.query(query));
  }

  /** Gives the server's count of rows. Those that do not fit the page are dropped as they come, or end the statement. */
  stream(config: pg.QueryConfig, page: Page, whenFull: "drop" | "stop"): Promise<number> {
    const query = new pg.Query({ ...config, rowMode: "array" } as pg.QueryConfig);
    let rowOf: ReturnType<typeof rowMaker> | undefined;

    query.on("row", (cells: (string | null)[], result) => {
      this.#unread = 0;
      if (page.exceeded) return;

      const fields = result?.fields ?? [];
      rowOf ??= rowMaker(fields.map(({ name }) => name));

      // An error here, as from JSON that is nested too deeply, would be thrown at the socket.
      try {
        page.add(rowOf(fields.map(({ dataTypeID }, at) => cellOf(cells[at] ?? null, dataTypeID))));
      } catch {
        page.cut("bytes");
      }
      if (page.exceeded === "bytes" && whenFull === "stop") this.#halt.abort(new Overflow());
    });

    const run = (): Promise<number> =>
      new Promise((resolve, reject) => {
        query.on("error", reject).on("end", ({ rowCount }) => resolve(rowCount ?? 0));
        this.#client.query(query);
      });
    return abortable(this.#halt.signal, run);
  }

  /** Gives the connection back with none of this call's settings, locks, cursors or temporary tables. */
  async release(): Promise<void> {
    try {
      await this.send({ text: "DISCARD ALL", query_timeout: CANCEL_WITHIN });
      this.#detach();
      this.#client.release();
    } catch {
      await this.discard();
    }
  }

  /** Ends the connection, which rolls back. A server notices that only when it next writes, so it is also told to stop. */
  async discard({ isIdle = false } = {}): Promise<void> {
    const { stream } = this.#client.connection;

    this.#detach();
    stream.pause();
    if (!isIdle) await cancel(this.#client);

    this.#client.release(true);
    stream.destroy();
  }

  readonly #stop = (): void => this.#halt.abort(this.#signal.reason);

  readonly #count = (chunk: Buffer): void => {
    this.#unread += chunk.length;
    if (this.#unread > MOST_BETWEEN_ROWS) this.#halt.abort(new Overflow());
  };

  #detach(): void {
    this.#signal.removeEventListener("abort", this.#stop);
    this.#client.connection.stream.off("data", this.#count);
  }
}

/** The protocol's own request, on a socket of its own. The driver's version neither waits nor handles errors. */
function cancel(client: pg.PoolClient): Promise<void> {
  const { host, port, processID, secretKey } = client as unknown as pg.Client &
    Record<"processID" | "secretKey", number>;
  const request = Buffer.alloc(16);
  for (const [at, word] of [16, CANCEL_REQUEST, processID, secretKey].entries()) request.writeInt32BE(word, at * 4);

  const socket = host.startsWith("/") ? connect(`${host}/.s.PGSQL.${port}`) : connect(port, host);
  socket.setTimeout(CANCEL_WITHIN, () => socket.destroy()).on("error", () => {});
  socket.resume().write(request);

  return new Promise((resolve) => socket.once("close", () => resolve()));
}
