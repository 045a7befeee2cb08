import pg from "pg";
import { Problem } from "../../../commands/problem.ts";
import { abortable } from "../../clock/port.ts";
import { problemOf } from "../../postgres/failure.ts";
import { settingsOf } from "../../postgres/settings.ts";
import { alone, beginning, cursorFor, fetching, GRACE } from "../../postgres/untrusted.ts";
import { shownAddress } from "../../servers/address.ts";
import type { DatabaseConfig } from "../database/config.ts";
import { reasonOf, refusedBy, stopped } from "../database/failure.ts";
import type { Page } from "../database/page.ts";
import { AT_ONCE } from "../database/toolset.ts";
import { type MemberContext, NoAnswer, type Toolset } from "../port.ts";
import type { Engine, Statement } from "../sql/engine.ts";
import { sqlToolset } from "../sql/toolset.ts";
import { PARTS, TABLES } from "./catalog.ts";
import { FORMATS } from "./cells.ts";
import { Overflow, Session } from "./session.ts";

const IDLE = 30_000;
/** The SQLSTATEs of a connection that is ending. */
const LOST = /^(08(?!P01)|57P)/;
/** A commit that fails with one of these may have been written first. */
const IN_DOUBT = /^(08|40003|53|57|58|XX)/;
/** What the server says of a statement that a cursor cannot take. */
const NOT_A_SELECT = /^(42601|0A000|25006)/;
const ONLY_SELECT = "This tool runs one SELECT, and cannot write.";

export function openPostgres(config: DatabaseConfig): Toolset {
  return sqlToolset(new Postgres(config), config);
}

class Postgres implements Engine {
  readonly name = "PostgreSQL";
  readonly tables = TABLES;
  readonly parts = PARTS;
  readonly #config: DatabaseConfig;
  readonly #pool: pg.Pool;
  readonly #used = new WeakSet<pg.PoolClient>();

  constructor(config: DatabaseConfig) {
    this.#config = config;
    this.#pool = new pg.Pool({
      ...settingsOf(config.url),
      query_timeout: undefined,
      types: { getTypeParser: () => String },
      max: AT_ONCE,
      idleTimeoutMillis: IDLE,
      allowExitOnIdle: true,
    });

    // The pool drops a broken connection itself, and a call that was using it is told.
    this.#pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  }

  async read({ text, values }: Statement, page: Page, context: MemberContext): Promise<void> {
    const session = await this.#begin("READ ONLY", context);

    try {
      await session.send(alone(cursorFor(text), values));
      await session.stream({ text: fetching(page.limits.rows) }, page, "stop");
      await session.send("ROLLBACK");
    } catch (error) {
      await session.discard({ isIdle: error instanceof pg.DatabaseError });
      if (error instanceof Overflow) return page.cut("bytes");
      throw this.#failure(error, context, NOT_A_SELECT.test(stateOf(error)) ? ONLY_SELECT : "");
    }
    await session.release();
  }

  async write({ text, values }: Statement, page: Page, context: MemberContext): Promise<number> {
    const session = await this.#begin("READ WRITE", context);
    let isCommitting = false;

    try {
      const changed = await session.stream(alone(text, values), page, "drop");

      isCommitting = !session.isStopped;
      await session.send("COMMIT");
      await session.release();
      return changed;
    } catch (error) {
      const isRefusal = error instanceof pg.DatabaseError && !IN_DOUBT.test(stateOf(error));
      await session.discard({ isIdle: isRefusal });

      if (!isCommitting || isRefusal) throw this.#failure(error, context, "Nothing was changed.");
      throw new NoAnswer(`${this.#shown} did not say whether the change was committed: ${reasonOf(error)}.`);
    }
  }

  close(): Promise<void> {
    return this.#pool.end();
  }

  get #shown(): string {
    return `${this.name} at ${shownAddress(this.#config.url)}`;
  }

  /** A connection can die unnoticed while it is idle. That shows here, before any of the call has been sent. */
  async #begin(access: "READ ONLY" | "READ WRITE", context: MemberContext): Promise<Session> {
    const { key, signal } = context;
    const text = `${beginning(access, this.#config.limits.milliseconds)} ${FORMATS}
      SET LOCAL application_name = ${pg.escapeLiteral(`troupe ${key}`)};
      SET LOCAL troupe.key = ${pg.escapeLiteral(key)}`;

    for (;;) {
      const client = await this.#connect(signal);
      const session = new Session(client, signal);
      const isNew = !this.#used.has(client);
      this.#used.add(client);

      try {
        await session.send({ text, query_timeout: GRACE });
        return session;
      } catch (error) {
        await session.discard({ isIdle: true });
        if (isNew || signal.aborted) throw this.#failure(error, context, "");
      }
    }
  }

  async #connect(signal: AbortSignal): Promise<pg.PoolClient> {
    const connecting = this.#pool.connect();

    try {
      return await abortable(signal, () => connecting);
    } catch (error) {
      connecting.then((client) => client.release()).catch(() => {});
      if (signal.aborted) throw stopped();

      // The usual remedy for a missing right is about Troupe's own schema.
      if (stateOf(error) === "42501") throw refusedBy(this.#shown, reasonOf(error));
      throw problemOf(error, this.#config.url);
    }
  }

  /** For a call that surely changed nothing. */
  #failure(error: unknown, { signal }: MemberContext, sequel: string): Problem {
    if (signal.aborted) return stopped();
    if (error instanceof Overflow) return new Problem("refused", `It returned a row of over 8 MiB. ${sequel}`);

    if (error instanceof pg.DatabaseError && !LOST.test(stateOf(error))) {
      const said = [error.message, error.detail, error.hint].flatMap((part) => part?.replace(/\.$/, "") ?? []);
      return refusedBy(this.name, said.join(". "), sequel);
    }
    return new Problem(
      "unavailable",
      `The connection to ${this.#shown} was lost: ${reasonOf(error)}. ${sequel}`.trim(),
    );
  }
}

function stateOf(error: unknown): string {
  return (error instanceof pg.DatabaseError && error.code) || "";
}
