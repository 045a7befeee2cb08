import { Problem } from "../../commands/problem.ts";
import { type Database, emptyWal } from "./database.ts";

/**
 * Leaves no byte of a deleted row in the file or its write-ahead log. `secure_delete` is not enough: a row that was
 * once moved between pages leaves a copy in the gap of the old one. So the file is rewritten, while writers wait.
 */
export function scour(database: Database, file: string): void {
  database.exec("VACUUM");
  if (emptyWal(database)) return;

  throw new Problem(
    "busy",
    `${file}-wal still holds erased text, because a process keeps reading it. Stop that, and try again.`,
  );
}
