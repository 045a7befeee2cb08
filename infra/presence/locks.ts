import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { codeOf, type Database, guarded } from "../sqlite/database.ts";
import type { Liveness, Presence } from "./port.ts";

/** A younger file may belong to a host that has made it and not yet locked it. */
const STALE_AFTER = 60_000;

/**
 * Presence on one machine. Each host holds a lock on an empty file, and the operating system drops that lock
 * the moment the process dies. Unlike a process id, a lock is never reused, and is seen across containers.
 * SQLite is only the portable way to take it.
 */
export function lockPresence(folder: string, host: string = randomBytes(6).toString("hex")): Presence {
  let lock: Database | undefined;

  function check(other: string): Liveness {
    if (other === host) return "alive";

    const file = join(folder, other);
    if (!existsSync(file)) return "dead";

    let probe: Database | undefined;
    try {
      probe = new Sqlite(file, { readonly: true, timeout: 0 });
      probe.pragma("user_version");
      return "dead";
    } catch (error) {
      return codeOf(error) === "SQLITE_BUSY" ? "alive" : "suspect";
    } finally {
      probe?.close();
    }
  }

  function clearDeadHosts(): void {
    for (const other of readdirSync(folder)) {
      const made = statSync(join(folder, other), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - made > STALE_AFTER && check(other) === "dead") rmSync(join(folder, other), { force: true });
    }
  }

  return {
    host,
    check,

    announce() {
      lock ??= guarded(folder, () => {
        mkdirSync(folder, { recursive: true });
        clearDeadHosts();
        return new Sqlite(join(folder, host)).exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
      });
    },

    close() {
      if (!lock?.open) return;
      lock.close();
      rmSync(join(folder, host), { force: true });
    },
  };
}
