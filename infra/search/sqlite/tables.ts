import type { Scope } from "../port.ts";
import { filterOf } from "../rows.ts";
import type { Connection } from "./connection.ts";
import { needExtension } from "./extension.ts";

export const CHECKPOINT = "CREATE TABLE IF NOT EXISTS checkpoint (origin TEXT NOT NULL, position TEXT NOT NULL)";

// The terms are made before FTS5 sees them, so its tokenizer must split at white space and nowhere else.
const TABLES = `
  CREATE TABLE collections (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, space TEXT,
    passages INTEGER NOT NULL DEFAULT 0, words INTEGER NOT NULL DEFAULT 0
  );

  CREATE TABLE entries (id INTEGER PRIMARY KEY, collection INTEGER, source TEXT, tags TEXT, about TEXT);
  CREATE UNIQUE INDEX entries_by_source ON entries (collection, source);
  CREATE INDEX entries_by_age ON entries (collection);

  CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, collection INTEGER, entry INTEGER, place INTEGER,
    key TEXT, length INTEGER, terms TEXT, passage TEXT
  );
  CREATE INDEX passages_by_entry ON passages (entry, place, key);
  CREATE INDEX passages_by_key ON passages (collection, key);

  CREATE VIRTUAL TABLE postings USING fts5 (terms, content = '', tokenize = "ascii tokenchars ':_-.=+#'");
  INSERT INTO postings (postings, rank) VALUES ('secure-delete', 1);
  CREATE VIRTUAL TABLE vocabulary USING fts5vocab (postings, row);

  CREATE TABLE shelves (
    id INTEGER PRIMARY KEY AUTOINCREMENT, collection INTEGER, space TEXT, dimensions INTEGER,
    isPacked INTEGER NOT NULL DEFAULT 0
  );
  CREATE UNIQUE INDEX shelves_by_collection ON shelves (collection, space, dimensions);

  CREATE TABLE vectors (id INTEGER PRIMARY KEY, shelf INTEGER, key TEXT, vector BLOB);
  CREATE UNIQUE INDEX vectors_by_key ON vectors (key, shelf);
  CREATE INDEX vectors_by_shelf ON vectors (shelf);
`;

export const COLLECTION = "(SELECT id FROM collections WHERE name = @collection)";

/** The ids of the entries that a scope's filter lets through. */
export const FILTERED = `
  SELECT id FROM entries WHERE collection = ${COLLECTION} AND source >= @prefix AND source < @prefix || x'ff'
  AND NOT EXISTS (SELECT 1 FROM json_each(@tags) WHERE instr(entries.tags, value) = 0)`;

/** Each tag stands between line breaks, which JSON never holds, so none can be found inside another. */
export function fenced(tag: string): string {
  return `\n${tag}\n`;
}

/** The values that `FILTERED` needs beside the collection, unless the scope has no filter. */
export function filterValues(scope: Scope): { prefix: string; tags: string } | undefined {
  const filter = filterOf(scope);
  return filter && { prefix: filter.prefix, tags: JSON.stringify(filter.tags.map(fenced)) };
}

/** Drops whatever any version has made. A virtual table takes its own tables with it, so those go first. */
export function remake(connection: Connection): void {
  const tables =
    "SELECT name, sql FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('checkpoint', 'sqlite_sequence')";

  for (const { name, sql } of connection.all<{ name: string; sql: string }>(`${tables} ORDER BY rootpage > 0`)) {
    if (sql.includes("USING vec0")) needExtension(connection);
    connection.database.exec(`DROP TABLE IF EXISTS "${name}"`);
  }
  connection.database.exec(TABLES);
}
