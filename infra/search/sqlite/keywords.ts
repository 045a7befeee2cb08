import type { Candidate, KeywordEngine, Statistics, Trawl } from "../keyword/engine.ts";
import { tagged } from "../keyword/passage-terms.ts";
import type { Scope } from "../port.ts";
import { limitOf, quoted, type RefRow, refOf } from "../rows.ts";
import type { Connection } from "./connection.ts";
import { COLLECTION, FILTERED, filterValues } from "./tables.ts";

// The `+` keeps SQLite from running the whole match again for each passage that the filter lets through.
const WITHIN_FILTER = `AND +rowid IN (SELECT id FROM passages WHERE entry IN (${FILTERED}))`;

const HOLDERS = "SELECT doc FROM vocabulary WHERE term = ?";
const COMMON = 100;

export class Fts5Engine implements KeywordEngine {
  readonly #connection: Connection;
  /** Counting a term's passages reads its whole list, so the counts of common terms are kept. */
  #common = { edition: "", counts: new Map<string, number>() };

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  async statistics(collection: string, terms: string[]): Promise<Statistics | undefined> {
    const connection = this.#connection;

    return connection.reading(() => {
      const text = "SELECT id AS collection, passages, words FROM collections WHERE name = ?";
      const sizes = connection.get<Omit<Statistics, "holders">>(text, quoted(collection));
      if (!sizes) return undefined;

      const common = this.#countsOf(sizes);
      const holders = new Map<string, number>();

      for (const term of terms) {
        const count = common.get(term) ?? connection.get<{ doc: number }>(HOLDERS, tagged(sizes.collection, term))?.doc;
        if (count) holders.set(term, count);
        if (count && count >= COMMON) common.set(term, count);
      }
      return { ...sizes, holders };
    });
  }

  async candidates(trawl: Trawl, scope: Scope): Promise<Candidate[]> {
    const filter = filterValues(scope);
    const values = { collection: quoted(scope.collection), match: matchOf(trawl), limit: limitOf(scope), ...filter };

    const text = `
      SELECT source, place, terms FROM (
        SELECT rowid AS id FROM postings WHERE postings MATCH @match ${filter ? WITHIN_FILTER : ""}
        ORDER BY bm25(postings) LIMIT @limit
      ) AS best CROSS JOIN passages USING (id) CROSS JOIN entries ON entries.id = entry
      WHERE passages.collection = ${COLLECTION}`;

    const rows = this.#connection.use(() => this.#connection.all<RefRow & { terms: string }>(text, values));
    return rows.map((row) => ({ ...refOf(row), terms: row.terms }));
  }

  /** Adding a passage anywhere raises the sequence, and removing one lowers its collection's size. */
  #countsOf({ collection, passages }: Omit<Statistics, "holders">): Map<string, number> {
    const added = this.#connection.get<{ seq: number }>("SELECT seq FROM sqlite_sequence WHERE name = 'passages'");
    const edition = `${collection} ${passages} ${added?.seq}`;

    if (edition !== this.#common.edition) this.#common = { edition, counts: new Map() };
    return this.#common.counts;
  }
}

/** FTS5 scores by the terms that its expression names, and takes no weights. No term holds a quotation mark. */
function matchOf({ match, terms, weights, statistics }: Trawl): string {
  const own = (term: string): string => tagged(statistics.collection, term);
  const anyOf = (some: string[]): string => `(${some.map((term) => `"${own(term)}"`).join(" OR ")})`;

  if (match === "phrase") return `"${terms.map(own).join(" ")}"`;
  return terms.length < weights.size ? `${anyOf(terms)} AND ${anyOf([...weights.keys()])}` : anyOf(terms);
}
