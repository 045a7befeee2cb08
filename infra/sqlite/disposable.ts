import { rmSync, type Stats, statSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { closed } from "../../commands/problem.ts";
import { BUSY_TIMEOUT, codeOf, type Database, guarded, isDamage, openDatabase } from "./database.ts";

/**
 * A file that can be made again from the log. Whenever it is found damaged, an empty one takes its place, and the
 * work that met the damage is done again on that. It needs no fsync of its own, for the same reason.
 */
export class Disposable {
  readonly file: string;
  /** How often another file has taken its place. */
  remakes = 0;
  readonly #setup: string;
  readonly #onRemade: () => void;
  #database: Database;
  #inode: number | undefined;
  #isUntold = false;
  #isInUse = false;

  /** `setup` is SQL for each opening. `onRemade` is called before any work is done on another file. */
  constructor(file: string, setup: string, onRemade: () => void) {
    this.file = file;
    this.#setup = setup;
    this.#onRemade = onRemade;

    // Other processes may still be using the write-ahead log of a file that has been emptied.
    const isEmptied = (): boolean => statOf(`${file}-wal`) !== undefined && statOf(file)?.size === 0;
    const open = (): Database | undefined => (isEmptied() ? undefined : this.#openIfSound());

    this.#database = guarded(file, () => open() ?? alone(file, () => open() ?? this.#openAfresh()));
  }

  get database(): Database {
    return this.#database;
  }

  /** The work must be whole: a transaction, or reads alone. */
  use<Result>(work: () => Result): Result {
    if (!this.#database.open) throw closed();
    if (this.#isInUse) return work();

    this.#isInUse = true;
    try {
      return guarded(this.file, () => this.#mending(work));
    } finally {
      this.#isInUse = false;
    }
  }

  /** Goes over to the file that another process has put in its place, if one has. */
  follow(): void {
    const found = this.#database.memory ? undefined : statOf(this.file);
    if (found && (found.ino !== this.#inode || found.size === 0)) this.discard();
  }

  /** If another process has already replaced it, that one's file is kept. */
  discard(): void {
    const old = this.#database;
    if (!old.open) throw closed();

    const replace = (): Database => {
      const inode = statOf(this.file)?.ino;
      return (inode !== undefined && inode !== this.#inode && this.#openIfSound()) || this.#openAfresh();
    };
    this.#database = guarded(this.file, () => alone(this.file, replace));
    this.#isUntold = true;
    this.remakes++;

    // SQLite sees that its file has gone, and leaves the new one's write-ahead log alone.
    old.close();
  }

  #mending<Result>(work: () => Result): Result {
    const attempt = (): Result => {
      if (this.#isUntold) this.#onRemade();
      this.#isUntold = false;
      return work();
    };

    try {
      return attempt();
    } catch (error) {
      if (this.#database.memory || !isDamaged(this.#database, error)) throw error;

      this.discard();
      return attempt();
    }
  }

  #openIfSound(): Database | undefined {
    try {
      return this.#open();
    } catch (error) {
      if (isDamage(error)) return undefined;
      throw error;
    }
  }

  #openAfresh(): Database {
    for (const suffix of ["-wal", "-shm", ""]) rmSync(this.file + suffix, { force: true });
    return this.#open();
  }

  #open(): Database {
    const database = openDatabase(this.file, "NORMAL");

    try {
      database.exec(this.#setup);
      this.#inode = statOf(this.file)?.ino;
      return database;
    } catch (error) {
      database.close();
      throw error;
    }
  }
}

/** Damage may also show as stored JSON that does not parse, or as an error in sound SQL. */
function isDamaged(database: Database, error: unknown): boolean {
  if (isDamage(error) || error instanceof SyntaxError) return true;

  try {
    return codeOf(error) === "SQLITE_ERROR" && database.pragma("quick_check(1)", { simple: true }) !== "ok";
  } catch {
    return true;
  }
}

/** Processes meet the same damage at the same time, and one must not remove what another has just made. */
function alone<Result>(file: string, work: () => Result): Result {
  const lock = new Sqlite(`${file}-lock`, { timeout: BUSY_TIMEOUT });

  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return work();
  } finally {
    lock.close();
  }
}

function statOf(file: string): Stats | undefined {
  return statSync(file, { throwIfNoEntry: false });
}
