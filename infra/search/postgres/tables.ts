// The SQL that makes the index in PostgreSQL. None of it needs pgvector.
import type { Part } from "../../postgres/install.ts";
import { literal } from "../../postgres/text.ts";
import type { Scope } from "../port.ts";
import { filterOf, quoted } from "../rows.ts";
import { ROUTINES } from "./routines.ts";

/** Its one row is also the lock at which writers take turns. */
export const SEARCH: Part = {
  name: "search index",
  steps: [
    `CREATE TABLE troupe.search_checkpoint (origin text NOT NULL, position text NOT NULL);
    INSERT INTO troupe.search_checkpoint VALUES ('', '');`,
  ],
};

const NAMES = ["collections", "entries", "passages", "postings", "vocabulary", "vectors"];

// Writers take turns, and that keeps names unique. A B-tree cannot hold a long name, so it gets only the beginning.
// Postings and vectors are scanned, so each is kept whole in a table that holds little else.
const TABLES = `
  CREATE TABLE troupe.search_collections (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name text COLLATE "C" NOT NULL, space text,
    passages bigint NOT NULL DEFAULT 0, words bigint NOT NULL DEFAULT 0
  );
  CREATE INDEX ON troupe.search_collections USING hash (name);

  CREATE TABLE troupe.search_entries (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, collection bigint, source text COLLATE "C", tags text[], about text
  );
  CREATE INDEX ON troupe.search_entries (troupe.search_tagged(collection, left(source, 200)) COLLATE "C");
  CREATE INDEX ON troupe.search_entries (collection, id);

  CREATE TABLE troupe.search_passages (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, entry bigint, place integer,
    tagged_key text COLLATE "C", terms text, passage text
  ) WITH (toast_tuple_target = 8160);
  CREATE INDEX ON troupe.search_passages (entry, place);
  CREATE INDEX ON troupe.search_passages (tagged_key);

  CREATE TABLE troupe.search_postings (passage bigint PRIMARY KEY, entry bigint, length integer, lexemes tsvector)
  WITH (toast_tuple_target = 8160);
  CREATE INDEX search_postings_by_lexeme ON troupe.search_postings USING gin (lexemes);

  CREATE TABLE troupe.search_vocabulary (term text COLLATE "C" PRIMARY KEY, holders integer) WITH (fillfactor = 70);

  CREATE TABLE troupe.search_vectors (
    collection bigint, space text COLLATE "C", dimensions integer, key text COLLATE "C", tagged_key text COLLATE "C", exact real[]
  );
  ALTER TABLE troupe.search_vectors ALTER exact SET STORAGE EXTERNAL;
  CREATE INDEX ON troupe.search_vectors (collection);
  CREATE INDEX ON troupe.search_vectors (tagged_key);
  CREATE INDEX ON troupe.search_vectors (key);`;

/** Statements that read take the collection's name as `$1`. */
export const COLLECTION = "(SELECT id FROM troupe.search_collections WHERE name = $1)";

/** The ids of the entries that a filter lets through. Its prefix and its tags are `$2` and `$3`. */
export const FILTERED = `
  SELECT id FROM troupe.search_entries WHERE collection = ${COLLECTION} AND starts_with(source, $2) AND tags @> $3`;

/** Stands in for a filter's condition, and gives its parameters their types. */
export const UNFILTERED = "$2::text = '' AND $3::text[] = '{}'";

/** The first three values of a statement that searches. */
export function scopeValues(scope: Scope): unknown[] {
  const { prefix = "", tags = [] } = filterOf(scope) ?? {};
  return [quoted(scope.collection), prefix, tags];
}

/** Drops whatever was there and makes it afresh, unless it has this origin. */
export function remake(origin: string): string {
  const block = `BEGIN
    PERFORM FROM troupe.search_checkpoint FOR UPDATE;
    IF EXISTS (SELECT FROM troupe.search_checkpoint WHERE origin = ${literal(origin)}) THEN RETURN; END IF;

    DROP TABLE IF EXISTS ${NAMES.map((name) => `troupe.search_${name}`).join(", ")};
    ${ROUTINES}
    ${TABLES}
    UPDATE troupe.search_checkpoint SET origin = ${literal(origin)}, position = '';
  END`;

  return `DO ${literal(block)}`;
}

/** `TRUNCATE` would wait for every reader, and a frozen one never finishes. */
export const RESET = `
  UPDATE troupe.search_checkpoint SET position = '';
  ${NAMES.map((name) => `DELETE FROM troupe.search_${name};`).join(" ")}`;
