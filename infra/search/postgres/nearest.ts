// Vectors are stored as plain arrays, with or without pgvector. Once that is there, the table gains a generated column
// of 16-bit copies, small enough to stay in their rows. A search scans those, and orders the best by the exact ones.
import { isProblem, Problem } from "../../../commands/problem.ts";
import type { Database } from "../../postgres/database.ts";
import { literal } from "../../postgres/text.ts";
import { shownAddress } from "../../servers/address.ts";
import type { Hit, Scope } from "../port.ts";
import { filterOf, isComparable, limitOf, quoted, type RefRow, refOf } from "../rows.ts";
import { Floats } from "./floats.ts";
import { COLLECTION, FILTERED, scopeValues, UNFILTERED } from "./tables.ts";

/** How many more than the limit are compared exactly, in case rounding has changed their order. */
const SPARE = 20;

/** The planner takes each collection for the mean one, and workers cost more to start than a small one does to scan. */
const PARALLEL_FROM = 20_000;
/** Always true, but no parallel worker may call `random`. */
const WITHOUT_WORKERS = "AND random() < 1";
const SIZE = "SELECT passages FROM troupe.search_collections WHERE name = $1";

/** The schema that pgvector is in, if the table has its column. */
const HOME = `
  SELECT typnamespace::regnamespace::text AS home FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
  WHERE attrelid = 'troupe.search_vectors'::regclass AND attname = 'rounded'`;

const EQUIP = `DO ${literal(`DECLARE home text; BEGIN
  IF EXISTS (${HOME}) OR NOT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'vector') THEN RETURN; END IF;

  PERFORM FROM troupe.search_checkpoint FOR UPDATE;
  IF EXISTS (${HOME}) THEN RETURN; END IF;

  BEGIN
    CREATE EXTENSION IF NOT EXISTS vector;
  EXCEPTION WHEN insufficient_privilege OR invalid_schema_name THEN RETURN;
  END;

  SELECT extnamespace::regnamespace::text INTO home FROM pg_extension WHERE extname = 'vector';
  IF to_regtype(home || '.halfvec') IS NULL THEN RETURN; END IF;

  EXECUTE format('ALTER TABLE troupe.search_vectors
    ADD rounded %1$s.halfvec GENERATED ALWAYS AS (exact::%1$s.halfvec) STORED, ALTER rounded SET STORAGE MAIN', home);
END`)}`;

/** Puts pgvector to use if it can be had, and gives the schema that it is in. */
export async function equip(database: Database): Promise<string | undefined> {
  const [known] = await database.read<{ home: string }>(HOME, []);
  return (known ?? (await database.read<{ home: string }>(`${EQUIP}; ${HOME}`))[0])?.home;
}

/** The column costs least to add while the table is empty. A refusal is for `nearest` to report, and stops no write. */
export async function equipIfAllowed(database: Database): Promise<void> {
  await equip(database).catch((error: unknown) => {
    if (!isProblem(error, "storage", "busy")) throw error;
  });
}

export async function nearest(database: Database, vector: Float32Array, space: string, scope: Scope): Promise<Hit[]> {
  const home = await equip(database);
  if (home === undefined) throw lacksPgvector(database.url);
  if (!isComparable(vector)) return [];

  const [size] = await database.read<{ passages: number }>(SIZE, [quoted(scope.collection)]);
  if (!size) return [];

  const floats = new Floats();
  floats.add(vector);

  const values = [...scopeValues(scope), quoted(space), floats.encoded(), limitOf(scope)];
  const text = selection(home, { isFiltered: filterOf(scope) !== undefined, isSmall: size.passages < PARALLEL_FROM });
  const rows = await database.read<RefRow & { score: number }>(text, values);
  return rows.map((row) => ({ ...refOf(row), score: row.score }));
}

/** `IS TRUE` and `OFFSET 0` hold the planner to hashed filters and look-ups by key, however stale its statistics are. */
function selection(home: string, { isFiltered, isSmall }: { isFiltered: boolean; isSmall: boolean }): string {
  const keys = `
    SELECT tagged_key FROM (${FILTERED}) AS filtered,
    LATERAL (SELECT tagged_key FROM troupe.search_passages WHERE entry = filtered.id OFFSET 0) AS passage`;

  return `
    SELECT source, place, 1 - ${home}.cosine_distance(exact::${home}.vector, $5::real[]::${home}.vector) AS score FROM (
      SELECT tagged_key, exact FROM troupe.search_vectors
      WHERE collection = ${COLLECTION} AND space = $4 AND dimensions = cardinality($5::real[])
      AND ${isFiltered ? `(tagged_key IN (${keys})) IS TRUE` : UNFILTERED} ${isSmall ? WITHOUT_WORKERS : ""}
      ORDER BY ${home}.cosine_distance(rounded, (SELECT $5::real[]::${home}.halfvec)) LIMIT $6::bigint + ${SPARE}
    ) AS near,
    LATERAL (SELECT entry, place FROM troupe.search_passages WHERE tagged_key = near.tagged_key OFFSET 0) AS passage,
    LATERAL (SELECT source, tags FROM troupe.search_entries WHERE id = passage.entry OFFSET 0) AS entry
    WHERE starts_with(source, $2) AND tags @> $3 ORDER BY score DESC, source, place LIMIT $6`;
}

function lacksPgvector(url: string): Problem {
  return new Problem(
    "invalid",
    `PostgreSQL at ${shownAddress(url)} cannot search by vector without pgvector 0.7 or later. Install it on the ` +
      'server, and run "CREATE EXTENSION vector" in this database as a superuser. The vectors so far have been kept.',
  );
}
