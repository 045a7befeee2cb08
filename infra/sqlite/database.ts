import Sqlite from "better-sqlite3";
import { Problem } from "../../commands/problem.ts";

export type Database = Sqlite.Database;
export type Statement<Row = unknown> = Sqlite.Statement<unknown[], Row>;

export const BUSY_TIMEOUT = 30_000;

/** Opens a file that other processes may be opening, or creating, at the same moment. */
export function openDatabase(
  file: string,
  synchronous: "FULL" | "NORMAL",
  close = (failed: Database): unknown => failed.close(),
): Database {
  const database = new Sqlite(file, { timeout: BUSY_TIMEOUT });

  try {
    // Rows of a kilobyte or two waste less of a larger page.
    database.pragma("page_size = 8192");
    enterWalMode(database);
    database.pragma(`synchronous = ${synchronous}`);
    return database;
  } catch (error) {
    close(database);
    throw error;
  }
}

/** SQLite does not wait for the lock that this one change needs, so a process that loses the race asks again. */
function enterWalMode(database: Database): void {
  for (const deadline = performance.now() + BUSY_TIMEOUT; ; ) {
    try {
      database.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      if (!codeOf(error).startsWith("SQLITE_BUSY") || performance.now() > deadline) throw error;
      pause();
    }
  }
}

/** False if a reader kept it in use for too long. SQLite does not wait for another process's checkpoint. */
export function emptyWal(database: Database): boolean {
  for (const deadline = performance.now() + BUSY_TIMEOUT; performance.now() < deadline; pause()) {
    if (database.pragma("wal_checkpoint(TRUNCATE)", { simple: true }) === 0) return true;
  }
  return false;
}

function pause(): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
}

export function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}

export function isDamage(error: unknown): boolean {
  return DAMAGE.test(Object(error).code);
}

const DAMAGE = /CORRUPT|NOTADB/;

const CAUSES: [code: RegExp, cause: string][] = [
  [/FULL|ENOSPC|EDQUOT|IOERR_(WRITE|SHMSIZE|SHMOPEN)/, "the disk is full, or refuses the write. Free some space"],
  [/READONLY|CANTOPEN|EACCES|EPERM|EROFS/, "it cannot be opened for writing. Check its permissions and the free space"],
  [DAMAGE, "it is damaged, and has been left as it is. Restore it from a backup"],
  [/BUSY/, "another process has held it for too long. Stop that process"],
];

/** Runs work on a file, and names the cause if the disk or the database fails it. */
export function guarded<Result>(file: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    const [, cause] = CAUSES.find(([code]) => code.test(codeOf(error))) ?? [];
    throw cause ? new Problem("storage", `${file}: ${cause}, and try again.`, { cause: error }) : error;
  }
}
