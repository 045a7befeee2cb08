// Keyword search over either engine: its index finds the candidates, and they are ranked here.
import type { Hit, Scope } from "../port.ts";
import { bm25, pairsOf, withRarity } from "./bm25.ts";
import { gather } from "./candidates.ts";
import type { KeywordEngine, Statistics } from "./engine.ts";
import { expansionOf, FEEDBACK_PASSAGES, heaviest } from "./feedback.ts";
import { type Field, type PassageTerms, unpacked } from "./passage-terms.ts";
import { queryOf, type Weights } from "./query.ts";

/** Of a longer query, only the most telling terms count. */
const MOST_TERMS = 48;

type Scored = Hit & { terms: PassageTerms };

export async function searchKeywords(engine: KeywordEngine, text: string, scope: Scope): Promise<Hit[]> {
  const query = queryOf(text);
  const statistics = await engine.statistics(scope.collection, [...query.weights.keys()]);
  if (!statistics) return [];

  const weights = heaviest(withRarity(query.weights, statistics), MOST_TERMS);
  const pairs = pairsOf(query.sequence, weights);
  const candidates = await gather(engine, query, weights, statistics, scope);

  const scored = candidates.map(({ source, index, terms: stored }): Scored => {
    const terms = unpacked(stored);
    return { source, index, terms, score: bm25(terms, weights, pairs, statistics) };
  });
  scored.sort(bestFirst);

  if (scored.length > FEEDBACK_PASSAGES) {
    const expansion = expansionOf(scored, new Map([...query.weights].filter(([term]) => weights.has(term))));
    addFeedback(scored, expansion, await engine.statistics(scope.collection, [...expansion.keys()]));
  }
  promote(scored, ({ terms }) => holdsVerbatim(terms, query.verbatim));

  return scored.slice(0, Math.max(0, scope.limit)).map(({ source, index, score }) => ({ source, index, score }));
}

/** Feedback only reorders what the query found. It favours what is typical, so it may not displace the best match. */
function addFeedback(ranked: Scored[], expansion: Weights, statistics: Statistics | undefined): void {
  if (!statistics) return;

  const weights = withRarity(expansion, statistics);
  const [leader] = ranked;

  for (const hit of ranked) hit.score += bm25(hit.terms, weights, [], statistics);
  promote(ranked, (hit) => hit === leader);
}

/** Sorts, with the chosen ones ahead of the rest. */
function promote(hits: Scored[], isChosen: (hit: Scored) => boolean): void {
  const lift = hits.reduce((best, { score }) => Math.max(best, score), 0);

  for (const hit of hits) if (isChosen(hit)) hit.score += lift;
  hits.sort(bestFirst);
}

function holdsVerbatim({ head, body }: PassageTerms, { words, forms }: Field): boolean {
  const holds = (field: Field): boolean =>
    field.words.length >= words.length &&
    forms.every((form) => field.forms.includes(form)) &&
    ` ${field.words.join(" ")} `.includes(` ${words.join(" ")} `);

  return holds(head) || holds(body);
}

/** Ties go by name, so that every copy of the index agrees. */
function bestFirst(a: Hit, b: Hit): number {
  return b.score - a.score || Number(a.source > b.source) - Number(a.source < b.source) || a.index - b.index;
}
