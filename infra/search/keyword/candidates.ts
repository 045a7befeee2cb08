// Decides which passages are fetched from an engine to be scored in full.
import type { Scope } from "../port.ts";
import type { Candidate, KeywordEngine, Statistics, Trawl } from "./engine.ts";
import type { Query, Weights } from "./query.ts";
import { EXACT } from "./terms.ts";

const POOL = 100;
/** A passage is looked at only if it holds one of the rarer terms, whose lists together are at most this long. */
const POSTINGS = 2000;
/** Every passage that holds one of the very rarest terms is scored, whatever the engine makes of it. */
const RARE_POSTINGS = 20;
const LONGEST_PHRASE = 12;

export async function gather(
  engine: KeywordEngine,
  { verbatim }: Query,
  weights: Weights,
  statistics: Statistics,
  scope: Scope,
): Promise<Candidate[]> {
  const limit = Math.max(POOL, scope.limit);
  // A word's stem finds all that its exact form does.
  const stems = new Map([...weights].filter(([term]) => !term.startsWith(EXACT)));
  const trawl = (match: Trawl["match"], terms: string[]): Promise<Candidate[]> | Candidate[] =>
    terms.length > 0 ? engine.candidates({ match, terms, weights: stems, statistics }, { ...scope, limit }) : [];

  const rarer = rarest(stems, statistics, POSTINGS, limit);
  let pool = await trawl("any", rarer);
  if (pool.length < limit && rarer.length < stems.size) pool = await trawl("any", [...stems.keys()]);
  if (pool.length < limit) return pool;

  const isPhrase = verbatim.words.length > 1 && verbatim.words.length <= LONGEST_PHRASE;
  const known = await Promise.all([
    trawl("any", rarest(weights, statistics, RARE_POSTINGS, 0)),
    trawl("phrase", isPhrase ? verbatim.words : []),
  ]);

  return [...new Map(pool.concat(...known).map((found) => [`${found.index} ${found.source}`, found])).values()];
}

/** The rarest terms whose lists fit into `most` postings, and further ones while they have fewer than `least`. */
function rarest(weights: Weights, { holders }: Statistics, most: number, least: number): string[] {
  const count = (term: string): number => holders.get(term) ?? 0;
  const chosen: string[] = [];
  let postings = 0;

  for (const term of [...weights.keys()].sort((a, b) => count(a) - count(b))) {
    if (postings >= least && postings + count(term) > most) break;

    chosen.push(term);
    postings += count(term);
  }
  return chosen;
}
