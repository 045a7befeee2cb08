import { closed, Problem } from "../../../commands/problem.ts";
import { rootOf } from "../../../events/address.ts";
import type { Commit, Logged, Position } from "../../../events/commit.ts";
import { listen } from "../../postgres/channel.ts";
import { Database } from "../../postgres/database.ts";
import { install } from "../../postgres/install.ts";
import { storedText, textOf } from "../../postgres/text.ts";
import { shownAddress } from "../../servers/address.ts";
import {
  type Appended,
  type Blobs,
  Erased,
  type Log,
  type Notice,
  PAGE,
  type ReadOptions,
  type Tombstone,
} from "../port.ts";
import { bodyOf, commitOf, positionOf, type Row } from "../rows.ts";
import { tombstoneAt } from "../tombstone.ts";
import { CHANNEL, keyOf, LOG, longNameOf } from "./schema.ts";
import { Tail } from "./tail.ts";
import { type Heading, Writer } from "./writer.ts";

/** Connections for reading. Appends have one more, so that they never queue behind a long read. */
const READERS = 2;

const HEADING = "position, coalesce(long_stream, stream) AS stream, version, kind, owner, idle";

const SQL = {
  log: "SELECT id, head FROM troupe.log",
  blob: "SELECT body FROM troupe.blobs WHERE root = $1 AND hash = $2",
  erase: "CALL troupe.erase($1, $2, $3, $4, $5)",
  erased: "SELECT position FROM troupe.erased WHERE root = $1",
  news: `SELECT ${HEADING}, EXISTS (SELECT FROM troupe.erased WHERE position = commits.position) AS erases
    FROM troupe.commits WHERE position > $1 ORDER BY position LIMIT ${PAGE.commits}`,
  stream: selectPage("stream = $1 AND version > $2", "version"),
  all: selectPage("position > $1", "position"),
  tree: selectPage("root = $1 AND position > $2", "position"),
};

interface Identity {
  id: string;
  head: number;
}

export async function openPostgresLog(url: string): Promise<Log> {
  const database = new Database(url, READERS);

  try {
    await install(database, LOG);
    return new PostgresLog(database, await identityOf(database));
  } catch (error) {
    await database.close();
    throw error;
  }
}

class PostgresLog implements Log {
  readonly id: string;
  readonly #database: Database;
  readonly #writer: Writer;
  readonly #tail: Tail;
  #isClosed = false;

  constructor(database: Database, { id, head }: Identity) {
    this.id = id;
    this.#database = database;
    this.#writer = new Writer(new Database(database.url, 1), (headings) => this.#tail.wrote(headings));
    this.#tail = new Tail({ after: (position) => this.#news(position), listen: (wake) => this.#listen(wake) }, head);
  }

  async append(commit: Commit, blobs: Blobs): Promise<Appended> {
    if (this.#isClosed) throw closed();

    const appended = await this.#writer.append(commit, blobs);
    if (!appended.ok && (await this.#isErased(commit.stream))) throw new Erased(commit.stream);
    return appended;
  }

  async erase(tombstones: readonly Tombstone[]): Promise<void> {
    for (const tombstone of tombstones) {
      const { id, stream, kind } = tombstone;

      // The version is a column, which the server fills in.
      const body = bodyOf(tombstoneAt(0, tombstone));
      await this.#database.write(SQL.erase, [
        storedText(id),
        keyOf(stream),
        longNameOf(stream),
        storedText(kind),
        body,
      ]);
    }
  }

  read(stream: string, afterVersion: number): Promise<Logged[]> {
    return this.#page(SQL.stream, keyOf(stream), afterVersion);
  }

  readAll(after: Position, { root, isInclusive }: ReadOptions = {}): Promise<Logged[]> {
    const serial = Number(after) - (isInclusive ? 1 : 0);
    return root === undefined ? this.#page(SQL.all, serial) : this.#page(SQL.tree, keyOf(root), serial);
  }

  async head(): Promise<Position> {
    return positionOf((await identityOf(this.#database)).head);
  }

  async blob(root: string, hash: string): Promise<string | undefined> {
    const [row] = await this.#database.read<{ body: string }>(SQL.blob, [keyOf(root), keyOf(hash)]);
    return row && textOf(row.body);
  }

  watch(listener: (notice: Notice) => void): () => void {
    if (this.#isClosed) throw closed();
    return this.#tail.watch(listener);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#tail.close();
    await Promise.all([this.#writer.close(), this.#database.close()]);
  }

  async #isErased(stream: string): Promise<boolean> {
    return (await this.#database.read(SQL.erased, [keyOf(rootOf(stream))])).length > 0;
  }

  async #page(query: string, ...values: unknown[]): Promise<Logged[]> {
    return (await this.#database.read<Row>(query, values)).map((row) => commitOf(withNames(row)));
  }

  async #news(after: number): Promise<Heading[]> {
    return (await this.#database.read<Heading>(SQL.news, [after])).map(withNames);
  }

  #listen(wake: () => void): () => void {
    return listen(this.#database.url, CHANNEL, (writer) => {
      if (writer !== this.#writer.id) wake();
    });
  }
}

async function identityOf(database: Database): Promise<Identity> {
  const [identity] = await database.read<Identity>(SQL.log, []);
  if (identity) return identity;

  const cause = `The table troupe.log in PostgreSQL at ${shownAddress(database.url)} has lost its row.`;
  throw new Problem("storage", `${cause} Restore the database from a backup.`);
}

/** The server cuts the page, so that no body beyond it is unpacked or sent. It counts bytes for characters. */
function selectPage(where: string, order: string): string {
  const sizeSoFar = `sum(octet_length(body)) OVER (ORDER BY ${order} ROWS UNBOUNDED PRECEDING)`;

  return `SELECT ${HEADING}, body FROM (
    SELECT *, ${sizeSoFar} AS size FROM troupe.commits WHERE ${where} ORDER BY ${order} LIMIT ${PAGE.commits}
  ) AS page WHERE size - octet_length(body) <= ${PAGE.characters} ORDER BY ${order}`;
}

function withNames<Stored extends Heading>(row: Stored): Stored {
  return { ...row, stream: textOf(row.stream), kind: textOf(row.kind), owner: row.owner && textOf(row.owner) };
}
