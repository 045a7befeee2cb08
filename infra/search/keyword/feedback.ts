// Pseudo-relevance feedback (RM3) with the usual settings: 10 passages, 10 words, and half of the weight.
import { lengthOf, type PassageTerms } from "./passage-terms.ts";
import type { Weights } from "./query.ts";
import { STOP_WORDS } from "./stop-words.ts";

export const FEEDBACK_PASSAGES = 10;
const FEEDBACK_WORDS = 10;

/** The words that are typical of the best passages. Together they weigh as much as the query's own terms. */
export function expansionOf(ranked: { terms: PassageTerms; score: number }[], query: Weights): Weights {
  const likelihoods: Weights = new Map();

  for (const { terms, score } of ranked.slice(0, FEEDBACK_PASSAGES)) {
    const share = score / lengthOf(terms);

    for (const word of terms.head.words.concat(terms.body.words)) {
      if (word.length > 1 && !STOP_WORDS.has(word)) likelihoods.set(word, (likelihoods.get(word) ?? 0) + share);
    }
  }

  const typical = heaviest(likelihoods, FEEDBACK_WORDS);
  const scale = total(query) / total(typical);
  return new Map([...typical].map(([word, likelihood]) => [word, likelihood * scale]));
}

export function heaviest(weights: Weights, count: number): Weights {
  return new Map([...weights].sort(([, a], [, b]) => b - a).slice(0, count));
}

function total(weights: Weights): number {
  return [...weights.values()].reduce((sum, weight) => sum + weight, 0);
}
