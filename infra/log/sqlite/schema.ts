import { randomUUID } from "node:crypto";
import type { Database } from "../../sqlite/database.ts";
import type { Step } from "../../sqlite/format.ts";

export const STEPS: readonly Step[] = [makeTables, listErasedTrees, addSums];

/** Without AUTOINCREMENT, erasing the newest commits would hand their positions out again. */
function makeTables(database: Database): void {
  database.exec(`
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
  `);
  database.prepare("INSERT INTO log VALUES (?)").run(randomUUID());
}

function listErasedTrees(database: Database): void {
  database.exec("CREATE TABLE erased (position INTEGER PRIMARY KEY, root TEXT NOT NULL UNIQUE)");
}

function addSums(database: Database): void {
  database.exec("ALTER TABLE commits ADD COLUMN sum INTEGER; ALTER TABLE blobs ADD COLUMN sum INTEGER");
}
