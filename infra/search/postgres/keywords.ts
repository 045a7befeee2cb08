import type { Database } from "../../postgres/database.ts";
import { B, K1, meanLength } from "../keyword/bm25.ts";
import type { Candidate, KeywordEngine, Statistics, Trawl } from "../keyword/engine.ts";
import { tagged } from "../keyword/passage-terms.ts";
import type { Scope } from "../port.ts";
import { filterOf, limitOf, quoted, type RefRow, refOf } from "../rows.ts";
import { COLLECTION, FILTERED, scopeValues, UNFILTERED } from "./tables.ts";

const STATISTICS = `
  SELECT id AS collection, passages, words, (
    SELECT json_agg((SELECT holders FROM troupe.search_vocabulary WHERE term = troupe.search_tagged(id, asked)) ORDER BY place)
    FROM unnest($2::text[]) WITH ORDINALITY AS given (asked, place)
  ) AS counts FROM troupe.search_collections WHERE name = $1`;

export class GinEngine implements KeywordEngine {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  async statistics(collection: string, terms: string[]): Promise<Statistics | undefined> {
    type Row = Omit<Statistics, "holders"> & { counts: string | null };
    const [row] = await this.#database.read<Row>(STATISTICS, [quoted(collection), terms]);
    if (!row) return undefined;

    const counts: (number | null)[] = JSON.parse(row.counts ?? "[]");
    const holders = terms.map((term, index): [string, number] => [term, counts[index] ?? 0]);
    return { ...row, holders: new Map(holders.filter(([, count]) => count > 0)) };
  }

  async candidates({ match, terms, weights, statistics }: Trawl, scope: Scope): Promise<Candidate[]> {
    // No term holds a quotation mark or a backslash.
    const lexeme = (term: string): string => `'${tagged(statistics.collection, term)}'`;

    const rows = await this.#database.read<RefRow & { terms: string }>(
      selection(weights.size, filterOf(scope) !== undefined),
      [
        ...scopeValues(scope),
        terms.map(lexeme).join(match === "any" ? " | " : " <-> "),
        limitOf(scope),
        (K1 * B) / meanLength(statistics),
        ...[...weights].flatMap(([term, weight]) => [lexeme(term), weight]),
      ],
    );
    return rows.map((row) => ({ ...refOf(row), terms: row.terms }));
  }
}

/** `OFFSET 0` has GIN find the rows whatever the filter is. The lateral joins then cost a look-up for each candidate. */
function selection(terms: number, isFiltered: boolean): string {
  const scores = Array.from({ length: terms }, (_, index) => scoreOf(`$${7 + 2 * index}`, `$${8 + 2 * index}`));

  return `
    SELECT source, place, terms FROM (
      SELECT passage AS id FROM (
        SELECT *, ${K1 * (1 - B)} + $6::float8 * length AS damping FROM troupe.search_postings WHERE lexemes @@ $4::tsquery OFFSET 0
      ) AS matching
      WHERE ${isFiltered ? `(entry IN (${FILTERED})) IS TRUE` : UNFILTERED}
      ORDER BY ${scores.join(" + ") || "damping"} DESC, passage LIMIT $5
    ) AS best,
    LATERAL (SELECT entry, place, terms FROM troupe.search_passages WHERE id = best.id OFFSET 0) AS passage,
    LATERAL (SELECT collection, source FROM troupe.search_entries WHERE id = passage.entry OFFSET 0) AS entry
    WHERE collection = ${COLLECTION}`;
}

/**
 * One term's part of BM25. Nothing quick gives the times n that a row holds a lexeme, but its `ts_rank` is
 * 0.1 (1 + 1/4 + … + 1/n²) / (π²/6). What that sum lacks of π²/6 is near 1 / (n + ½), and so n comes back.
 */
function scoreOf(lexeme: string, weight: string): string {
  const count = `floor(${6 / Math.PI ** 2} / (1 - 10 * ts_rank(lexemes, ${lexeme}::tsquery)::float8))`;
  return `${weight}::float8 * (1 - damping / (${count} + damping))`;
}
