// BM25 with Lucene's constants, and with evidence from words that stand together.
import type { Statistics } from "./engine.ts";
import { lengthOf, type PassageTerms } from "./passage-terms.ts";
import type { Weights } from "./query.ts";

export const K1 = 1.2;
export const B = 0.75;
const HEAD_WEIGHT = 2;

/** Metzler and Croft's sequential dependence model: 0.85 for words, 0.10 for pairs in order, 0.05 for pairs within 8. */
const ORDERED_WEIGHT = 0.1 / 0.85;
const NEAR_WEIGHT = 0.05 / 0.85;
const WINDOW = 8;

/** Two words that follow each other in a query. */
export interface Pair {
  first: string;
  second: string;
  weight: number;
}

/** Multiplies each weight by its term's inverse document frequency, and leaves out terms that no passage holds. */
export function withRarity(weights: Weights, { passages, holders }: Statistics): Weights {
  const result: Weights = new Map();

  for (const [term, weight] of weights) {
    const count = Math.min(holders.get(term) ?? 0, passages);
    if (count > 0) result.set(term, weight * Math.log(1 + (passages - count + 0.5) / (count + 0.5)));
  }
  return result;
}

/** The index does not count pairs, so each takes the mean of its words' weights. */
export function pairsOf(sequence: string[], weights: Weights): Pair[] {
  const pairs = new Map<string, Pair>();

  for (const [index, first] of sequence.entries()) {
    const second = sequence[index + 1] ?? first;
    const [a, b] = [weights.get(first), weights.get(second)];
    if (a && b && first !== second) pairs.set(`${first} ${second}`, { first, second, weight: (a + b) / 2 });
  }
  return [...pairs.values()];
}

export function bm25(terms: PassageTerms, weights: Weights, pairs: Pair[], statistics: Statistics): number {
  const damping = K1 * (1 - B + (B * lengthOf(terms)) / meanLength(statistics));
  const saturated = (count: number): number => (count * (K1 + 1)) / (count + damping);
  const { counts, places } = occurrences(terms, weights);
  let score = 0;

  for (const [term, weight] of weights) score += weight * saturated(counts.get(term) ?? 0);

  for (const { first, second, weight } of pairs) {
    const { ordered, near } = meetings(places.get(first) ?? [], places.get(second) ?? []);
    score += weight * (ORDERED_WEIGHT * saturated(ordered) + NEAR_WEIGHT * saturated(near));
  }
  return score;
}

export function meanLength({ words, passages }: Statistics): number {
  return Math.max(1, words / Math.max(1, passages));
}

function occurrences(
  { head, body }: PassageTerms,
  weights: Weights,
): { counts: Weights; places: Map<string, number[]> } {
  const counts: Weights = new Map();
  const places = new Map<string, number[]>();
  let place = 0;

  for (const field of [head, body]) {
    const count = (term: string): unknown =>
      counts.set(term, (counts.get(term) ?? 0) + (field === head ? HEAD_WEIGHT : 1));

    for (const form of field.forms) if (weights.has(form)) count(form);
    for (const word of field.words) {
      place++;
      if (!weights.has(word)) continue;

      count(word);
      if (!places.get(word)?.push(place)) places.set(word, [place]);
    }
    place += WINDOW;
  }
  return { counts, places };
}

/** How many of the first places have one of the second straight after them, and how many have one nearby. */
function meetings(firsts: number[], seconds: number[]): { ordered: number; near: number } {
  const found = { ordered: 0, near: 0 };
  let next = 0;

  for (const place of firsts) {
    while ((seconds[next] ?? Infinity) < place) next++;
    const [before, after] = [place - (seconds[next - 1] ?? -Infinity), (seconds[next] ?? Infinity) - place];

    if (after === 1) found.ordered++;
    if (Math.min(before, after) < WINDOW) found.near++;
  }
  return found;
}
