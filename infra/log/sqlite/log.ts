import { closed } from "../../../commands/problem.ts";
import { rootOf } from "../../../events/address.ts";
import { type Commit, type Logged, type Position, versionBefore } from "../../../events/commit.ts";
import { codeOf, type Database, openDatabase, type Statement } from "../../sqlite/database.ts";
import { upgrade } from "../../sqlite/format.ts";
import { scour } from "../../sqlite/scour.ts";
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
import { Reserve } from "../reserve.ts";
import { bodyOf, commitOf, noticeOf, positionOf } from "../rows.ts";
import { tombstoneAt } from "../tombstone.ts";
import { checkWhole, closeUntouched, intact, Seal, type Summed, sumOf } from "./damage.ts";
import { STEPS } from "./schema.ts";

/** How often to look for other processes' commits, in milliseconds. */
const POLL = 50;

/** A short write-ahead log is soon written over, and an fsync takes half as long where the file has not grown. */
const WAL_PAGES = 100;

interface Waiting {
  commit: Commit;
  blobs: Blobs;
  resolve(result: Appended): void;
  reject(error: unknown): void;
}

/** `companions` are files that are made only after the log has been. */
export function openSqliteLog(file: string, companions: string[] = []): Log {
  const seal = new Seal(file);
  seal.checkNotEmptied([`${file}-wal`, ...companions]);
  const database = seal.watching(() => openDatabase(file, "FULL", closeUntouched));

  try {
    return seal.watching(() => {
      database.pragma("secure_delete = ON");
      database.pragma(`wal_autocheckpoint = ${WAL_PAGES}`);
      upgrade(database, file, STEPS);
      return new SqliteLog(database, file, seal);
    });
  } catch (error) {
    closeUntouched(database);
    throw error;
  }
}

class SqliteLog implements Log {
  readonly id: string;
  readonly #database: Database;
  readonly #file: string;
  readonly #seal: Seal;
  readonly #reserve: Reserve | undefined;
  readonly #sql: Record<
    "head" | "insert" | "keep" | "blob" | "stream" | "all" | "tree" | "news" | "last" | "erased",
    Statement<Summed>
  >;
  readonly #writeAll: (batch: Waiting[]) => (Appended | Erased)[];
  readonly #listeners = new Set<(notice: Notice) => void>();
  #waiting: Waiting[] = [];
  #announced = 0;
  #poll: NodeJS.Timeout | undefined;

  constructor(database: Database, file: string, seal: Seal) {
    const sql = (text: string): Statement<Summed> => database.prepare<unknown[], Summed>(text);
    const select = "SELECT position, stream, version, kind, owner, body, sum FROM commits";

    this.id = String(database.prepare("SELECT id FROM log").pluck().get());
    this.#database = database;
    this.#file = file;
    this.#seal = seal;
    this.#reserve = database.memory ? undefined : new Reserve(`${file}-reserve`);
    this.#sql = {
      head: sql("SELECT coalesce(max(version), 0) FROM commits WHERE stream = ?").pluck(),
      last: sql("SELECT max(position) AS position FROM commits"),
      insert: sql(
        "INSERT INTO commits (root, stream, version, kind, owner, idle, body, sum) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
      ),
      keep: sql("INSERT OR IGNORE INTO blobs (root, hash, body, sum) VALUES (?, ?, ?, ?)"),
      blob: sql("SELECT body, sum FROM blobs WHERE root = ? AND hash = ?"),
      stream: sql(`${select} WHERE stream = ? AND version > ? ORDER BY version`),
      all: sql(`${select} WHERE position > ? ORDER BY position`),
      tree: sql(`${select} WHERE root = ? AND position > ? ORDER BY position`),
      erased: sql("SELECT position FROM erased WHERE root = ?"),
      news: sql(`
        SELECT position, stream, version, kind, owner, idle, erased.root IS NOT NULL AS erases
        FROM commits LEFT JOIN erased USING (position) WHERE position > ? ORDER BY position`),
    };
    this.#writeAll = database.transaction((batch: Waiting[]) => batch.map((item) => this.#write(item))).immediate;
  }

  /** Group commit: all that is appended in one turn of the event loop shares one transaction and one fsync. */
  append(commit: Commit, blobs: Blobs): Promise<Appended> {
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ commit, blobs, resolve, reject }) === 1) setImmediate(() => this.#flush());
    });
  }

  async erase(tombstones: readonly Tombstone[]): Promise<void> {
    const buryAll = (): void => {
      for (const tombstone of tombstones) this.#bury(tombstone);
    };

    this.#seal.checkWritable();
    this.#use(() => this.#database.transaction(buryAll).immediate());
    this.#announce();
    this.#use(() => scour(this.#database, this.#file));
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
    return this.#use(() => {
      const row = this.#sql.blob.get(root, hash);
      return row && intact(row, () => `a blob of "${root}"`).body;
    });
  }

  async verify(): Promise<void> {
    this.#use(() => checkWhole(this.#database));
    this.#seal.checkWritable();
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
    if (this.#seal.isSealed) closeUntouched(this.#database);
    else this.#database.close();
    this.#reserve?.leave();
  }

  #last(): number {
    return this.#use(() => this.#sql.last.get()?.position ?? 0);
  }

  #head(stream: string): number {
    return Number(this.#sql.head.get(stream));
  }

  #flush(): void {
    const batch = this.#waiting;
    this.#waiting = [];
    if (batch.length === 0) return;

    try {
      const results = this.#use(() => this.#writeWithRoom(batch));
      for (const [index, result] of results.entries()) {
        if (result instanceof Erased) batch[index]?.reject(result);
        else batch[index]?.resolve(result);
      }
    } catch (error) {
      for (const item of batch) item.reject(error);
    }
    this.#announce();
  }

  /** Only a batch that starts nothing may use up the reserve. */
  #writeWithRoom(batch: Waiting[]): (Appended | Erased)[] {
    this.#seal.checkWritable();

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

  #write({ commit, blobs }: Waiting): Appended | Erased {
    const { stream } = commit;
    const root = rootOf(stream);
    if (this.#sql.erased.get(root)) return new Erased(root);

    if (this.#head(stream) !== versionBefore(commit)) {
      const row = this.#sql.stream.get(stream, versionBefore(commit));
      const rival = row && commitIn(row);
      return rival?.id === commit.id ? { ok: true, position: rival.position } : { ok: false };
    }

    for (const [hash, text] of blobs) this.#sql.keep.run(root, hash, text, sumOf(text));
    return { ok: true, position: positionOf(this.#insert(commit)) };
  }

  #insert(commit: Commit): number | bigint {
    const { stream, version, kind, owner = null } = commit;
    const idle = Number(commit.wake !== 0);
    const body = bodyOf(commit);
    return this.#sql.insert.run(rootOf(stream), stream, version, kind, owner, idle, body, sumOf(body)).lastInsertRowid;
  }

  #bury(tombstone: Tombstone): void {
    const root = tombstone.stream;
    if (this.#sql.erased.get(root)) return;

    const position = this.#insert(tombstoneAt(this.#head(root) + 1, tombstone));
    this.#database.prepare("INSERT INTO erased VALUES (?, ?)").run(position, root);
    this.#database.prepare("DELETE FROM commits WHERE root = ? AND position < ?").run(root, position);
    this.#database.prepare("DELETE FROM blobs WHERE root = ?").run(root);
  }

  #page(query: Statement<Summed>, ...values: unknown[]): Logged[] {
    return this.#use(() => {
      const commits: Logged[] = [];
      let characters = 0;

      for (const row of query.iterate(...values)) {
        commits.push(commitIn(row));
        characters += row.body.length;
        if (commits.length === PAGE.commits || characters > PAGE.characters) break;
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
  #news(): Summed[] {
    try {
      return this.#sql.news.all(this.#announced);
    } catch {
      return [];
    }
  }

  #use<Result>(work: () => Result): Result {
    if (!this.#database.open) throw closed();
    return this.#seal.watching(work);
  }
}

function commitIn(row: Summed): Logged {
  return commitOf(intact(row, () => `commit ${row.position}, of "${row.stream}",`));
}
