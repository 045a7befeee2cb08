import { randomUUID } from "node:crypto";
import { closed, Problem } from "../../commands/problem.ts";
import { rootOf } from "../../events/address.ts";
import { type Commit, type Logged, type Position, versionBefore } from "../../events/commit.ts";
import { codeOf, type Database, guarded, openDatabase, type Statement } from "../sqlite/database.ts";
import type { Appended, Blobs, Log, Notice, ReadOptions } from "./port.ts";
import { Reserve } from "./reserve.ts";

const FORMAT = 1;
const PAGE_COMMITS = 1000;
const PAGE_CHARACTERS = 4 * 1024 * 1024;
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
    idle INTEGER NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (stream, version)
  );
  CREATE INDEX commits_by_root ON commits (root);
  CREATE TABLE blobs (root TEXT NOT NULL, hash TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (root, hash));
  PRAGMA user_version = ${FORMAT};
`;

interface Row {
  position: number;
  stream: string;
  version: number;
  idle: number;
  body: string;
}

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
    const select = "SELECT position, stream, version, body FROM commits";

    this.id = String(database.prepare("SELECT id FROM log").pluck().get());
    this.#database = database;
    this.#file = file;
    this.#reserve = database.memory ? undefined : new Reserve(`${file}-reserve`);
    this.#sql = {
      head: sql("SELECT max(version) AS version FROM commits WHERE stream = ?"),
      last: sql("SELECT max(position) AS position FROM commits"),
      insert: sql("INSERT INTO commits (root, stream, version, idle, body) VALUES (?, ?, ?, ?, ?)"),
      keep: sql("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)"),
      blob: sql("SELECT body FROM blobs WHERE root = ? AND hash = ?"),
      stream: sql(`${select} WHERE stream = ? AND version > ? ORDER BY version`),
      all: sql(`${select} WHERE position > ? ORDER BY position`),
      tree: sql(`${select} WHERE root = ? AND position > ? ORDER BY position`),
      news: sql("SELECT position, stream, version, idle FROM commits WHERE position > ? ORDER BY position"),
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

  async blob(root: string, hash: string): Promise<string | undefined> {
    return this.#use(() => this.#sql.blob.get(root, hash)?.body);
  }

  watch(listener: (notice: Notice) => void): () => void {
    if (this.#listeners.size === 0) {
      this.#announced = this.#use(() => this.#sql.last.get()?.position ?? 0);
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
    const { stream, version } = commit;
    const root = rootOf(stream);

    if ((this.#sql.head.get(stream)?.version ?? 0) !== versionBefore(commit)) {
      const row = this.#sql.stream.get(stream, versionBefore(commit));
      const rival = row && parse(row);
      return rival?.id === commit.id ? { ok: true, position: rival.position } : { ok: false };
    }

    for (const [hash, text] of blobs) this.#sql.keep.run(root, hash, text);
    const idle = Number(commit.wake !== 0);
    const body = JSON.stringify({ ...commit, stream: undefined, version: undefined });
    const { lastInsertRowid } = this.#sql.insert.run(root, stream, version, idle, body);
    return { ok: true, position: positionOf(lastInsertRowid) };
  }

  #page(query: Statement<Row>, ...values: unknown[]): Logged[] {
    return this.#use(() => {
      const commits: Logged[] = [];
      let characters = 0;

      for (const row of query.iterate(...values)) {
        characters += row.body.length;
        if (commits.push(parse(row)) === PAGE_COMMITS || characters > PAGE_CHARACTERS) break;
      }
      return commits;
    });
  }

  #announce(): void {
    if (this.#listeners.size === 0) return;

    for (const { position, stream, version, idle } of this.#news()) {
      this.#announced = position;
      for (const listener of this.#listeners) listener({ stream, version, idle: idle === 1 });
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

function parse({ position, stream, version, body }: Row): Logged {
  return Object.assign(JSON.parse(body), { stream, version, position: positionOf(position) });
}

function positionOf(rowid: number | bigint): Position {
  return String(rowid).padStart(12, "0");
}
