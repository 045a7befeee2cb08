import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import type { Log } from "../../infra/log/port.ts";

/** The first half of an erasure. The tree's commits are still in the log after it. */
export async function entomb(log: Log, root: string) {
  const { version, kind, at, state } = (await log.read(root, 0)).at(-1) ?? expectRoot(root);
  const events = [{ type: "actor.erased", data: {} }];
  const commit = { id: randomUUID(), stream: root, version: version + 1, kind, at, state, events, changes: [] };

  await log.append({ ...commit, causes: [{ events: 1 }] }, new Map());
}

function expectRoot(root: string): never {
  throw new Error(`"${root}" is not in the log`);
}

export function deleteBlobs(dir: string, root: string) {
  const log = new Sqlite(join(dir, ".troupe/log.db"));
  log.prepare("DELETE FROM blobs WHERE root = ?").run(root);
  log.close();
}

export function viewsHold(dir: string, text: string) {
  const files = readdirSync(join(dir, ".troupe")).filter(
    (name) => name.startsWith("views.db") && !name.endsWith("shm"),
  );
  // Closing a file drops this process's locks on it, so another process reads it.
  return files.some((name) => readApart(join(dir, ".troupe", name)).includes(text));
}

function readApart(file: string) {
  return execFileSync("cat", [file], { maxBuffer: 2 ** 30 });
}
