import { randomUUID } from "node:crypto";
import { closed, Problem } from "../../commands/problem.ts";
import { rootOf } from "../../events/address.ts";
import { type Commit, type Logged, type Position, versionBefore } from "../../events/commit.ts";
import { codeOf, type Database, guarded, openDatabase, type Statement } from "../sqlite/database.ts";
import { type Appended, type Blobs, type Log, type Notice, PAGE, type ReadOptions } from "./port.ts";
import { Reserve } from "./reserve.ts";
import { bodyOf, commitOf, noticeOf, positionOf, type Row } from "./rows.ts";

const FORMAT = 1;
/** How often to look for other processes' commits, in milliseconds. */
const POLL = 50;

// Without AUTOINCREMENT, erasing the newest commits would hand their positions out again.
const SCHEMA = `
  CREATE TABLE log (id TEXT NOT NULL);
  CREATE TABLE commits (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    root TEXT NOT NULL,
    stream TEXT NOT NULL,
    version INTEGER NOT NULL,
    kind TEXT NOT NULL,
    owner TEXT,
    idle INTEGER NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (stream, version)
  );
  CREATE INDEX commits_by_root ON commits (root);
  CREATE TABLE blobs (root TEXT NOT NULL, hash TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (root, hash));
  PRAGMA user_version = ${FORMAT};
`;

interface Waiting {
  commit: Commit;
  blobs: Blobs;
  resolve(result: Appended): void;
  reject(error: unknown): void;
}

export function openSqliteLog(file: string): Log {
  return guarded(file, () => {
    const database = openDatabase(file, "FULL");

    try {
      ensureSchema(database, file);
      return new SqliteLog(database, file);
    } catch (error) {
      database.close();
      throw error;
    }
  });
}

function ensureSchema(database: Database, file: string): void {
  const format = (): unknown => database.pragma("user_version", { simple: true });

  const create = database.transaction(() => {
    if (format() !== 0) return;
    database.exec(SCHEMA);
    database.prepare("INSERT INTO log VALUES (?)").run(randomUUID());
  });
  if (format() === 0) create.immediate();

  if (format() !== FORMAT) {
    throw new Problem("storage", `${file} was written by a newer Troupe (format ${format()}). Upgrade to open it.`);
  }
}

class SqliteLog implements Log {
  readonly id: string;
  readonly #database: Database;
  readonly #file: string;
  readonly #reserve: Reserve | undefined;
  readonly #sql: Record<
    "head" | "insert" | "keep" | "blob" | "stream" | "all" | "tree" | "news" | "last",
    Statement<Row>
  >;
  readonly #writeAll: (batch: Waiting[]) => Appended[];
  readonly #listeners = new Set<(notice: Notice) => void>();
  #waiting: Waiting[] = [];
  #announced = 0;
  #poll: NodeJS.Timeout | undefined;

  constructor(database: Database, file: string) {
    const sql = (text: string): Statement<Row> => database.prepare<unknown[], Row>(text);
    const select = "SELECT position, stream, version, kind, owner, body FROM commits";

    this.id = String(database.prepare("SELECT id FROM log").pluck().get());
    this.#database = database;
    this.#file = file;
    this.#reserve = database.memory ? undefined : new Reserve(`${file}-reserve`);
    this.#sql = {
      head: sql("SELECT max(version) AS version FROM commits WHERE stream = ?"),
      last: sql("SELECT max(position) AS position FROM commits"),
      insert: sql("INSERT INTO commits (root, stream, version, kind, owner, idle, body) VALUES (?, ?, ?, ?, ?, ?, ?)"),
      keep: sql("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)"),
      blob: sql("SELECT body FROM blobs WHERE root = ? AND hash = ?"),
      stream: sql(`${select} WHERE stream = ? AND version > ? ORDER BY version`),
      all: sql(`${select} WHERE position > ? ORDER BY position`),
      tree: sql(`${select} WHERE root = ? AND position > ? ORDER BY position`),
      news: sql(
        "SELECT position, stream, version, kind, owner, idle FROM commits WHERE position > ? ORDER BY position",
      ),
    };
    this.#writeAll = database.transaction((batch: Waiting[]) => batch.map((item) => this.#write(item))).immediate;
  }

  /** Group commit: all that is appended in one turn of the event loop shares one transaction and one fsync. */
  append(commit: Commit, blobs: Blobs): Promise<Appended> {
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ commit, blobs, resolve, reject }) === 1) setImmediate(() => this.#flush());
    });
  }

  async read(stream: string, afterVersion: number): Promise<Logged[]> {
    return this.#page(this.#sql.stream, stream, afterVersion);
  }

  async readAll(after: Position, { root, isInclusive }: ReadOptions = {}): Promise<Logged[]> {
    const rowid = Number(after) - (isInclusive ? 1 : 0);
    return root === undefined ? this.#page(this.#sql.all, rowid) : this.#page(this.#sql.tree, root, rowid);
  }

  async head(): Promise<Position> {
    return positionOf(this.#last());
  }

  async blob(root: string, hash: string): Promise<string | undefined> {
    return this.#use(() => this.#sql.blob.get(root, hash)?.body);
  }

  watch(listener: (notice: Notice) => void): () => void {
    if (this.#listeners.size === 0) {
      this.#announced = this.#last();
      this.#poll = setInterval(() => this.#announce(), POLL).unref();
    }
    this.#listeners.add(listener);

    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) clearInterval(this.#poll);
    };
  }

  async close(): Promise<void> {
    this.#flush();
    clearInterval(this.#poll);
    this.#database.close();
    this.#reserve?.leave();
  }

  #last(): number {
    return this.#use(() => this.#sql.last.get()?.position ?? 0);
  }

  #flush(): void {
    const batch = this.#waiting;
    this.#waiting = [];
    if (batch.length === 0) return;

    try {
      const results = this.#use(() => this.#writeWithRoom(batch));
      for (const [index, result] of results.entries()) batch[index]?.resolve(result);
    } catch (error) {
      for (const item of batch) item.reject(error);
    }
    this.#announce();
  }

  /** Only a batch that starts nothing may use up the reserve. */
  #writeWithRoom(batch: Waiting[]): Appended[] {
    const startsCalls = batch.some(({ commit }) => commit.changes.some(([move]) => move === "start"));
    if (startsCalls) this.#reserve?.hold();

    try {
      return this.#writeAll(batch);
    } catch (error) {
      if (startsCalls || codeOf(error) !== "SQLITE_FULL") throw error;

      this.#reserve?.free();
      return this.#writeAll(batch);
    }
  }

  #write({ commit, blobs }: Waiting): Appended {
    const { stream, version, kind, owner = null } = commit;
    const root = rootOf(stream);

    if ((this.#sql.head.get(stream)?.version ?? 0) !== versionBefore(commit)) {
      const row = this.#sql.stream.get(stream, versionBefore(commit));
      const rival = row && commitOf(row);
      return rival?.id === commit.id ? { ok: true, position: rival.position } : { ok: false };
    }

    for (const [hash, text] of blobs) this.#sql.keep.run(root, hash, text);
    const idle = Number(commit.wake !== 0);
    const { lastInsertRowid } = this.#sql.insert.run(root, stream, version, kind, owner, idle, bodyOf(commit));
    return { ok: true, position: positionOf(lastInsertRowid) };
  }

  #page(query: Statement<Row>, ...values: unknown[]): Logged[] {
    return this.#use(() => {
      const commits: Logged[] = [];
      let characters = 0;

      for (const row of query.iterate(...values)) {
        characters += row.body.length;
        if (commits.push(commitOf(row)) === PAGE.commits || characters > PAGE.characters) break;
      }
      return commits;
    });
  }

  #announce(): void {
    if (this.#listeners.size === 0) return;

    for (const row of this.#news()) {
      this.#announced = row.position;
      for (const listener of this.#listeners) listener(noticeOf(row));
    }
  }

  /** Notices are hints: if they cannot be read now, the next poll brings them. */
  #news(): Row[] {
    try {
      return this.#sql.news.all(this.#announced);
    } catch {
      return [];
    }
  }

  #use<Result>(work: () => Result): Result {
    if (!this.#database.open) throw closed();
    return guarded(this.#file, work);
  }
}
