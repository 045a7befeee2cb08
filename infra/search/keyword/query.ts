import { type Field, fieldOf } from "./passage-terms.ts";
import { STOP_WORDS } from "./stop-words.ts";
import { type Token, tokensOf } from "./terms.ts";

const LONGEST_QUERY = 10_000;
/** The share of a word's weight that goes to its spelling, where that differs from its stem. */
const EXACT_SHARE = 0.2;
/** What all the parts of an identifier together add to the whole. */
const PARTS_WEIGHT = 0.5;

export type Weights = Map<string, number>;

export interface Query {
  /** The terms that find passages. */
  weights: Weights;
  /** The words that count, in order. */
  sequence: string[];
  /** All of it, stop words too. */
  verbatim: Field;
}

export function queryOf(text: string): Query {
  const tokens = tokensOf(text.slice(0, LONGEST_QUERY));
  const telling = tokens.filter(({ kind }) => kind !== "stop");
  const counted = telling.length > 0 ? telling : tokens;

  const weights: Weights = new Map();
  for (const [term, weight] of counted.flatMap(weighted)) weights.set(term, (weights.get(term) ?? 0) + weight);

  return { weights, sequence: fieldOf(counted).words, verbatim: fieldOf(tokens) };
}

function weighted({ kind, words, forms }: Token): [term: string, weight: number][] {
  const each = (terms: string[], weight: number): [string, number][] => terms.map((term) => [term, weight]);

  if (kind === "unspaced") return each([...forms, ...loneCharacters(words)], 1);
  if (kind === "identifier") return [...each(forms, 1), ...each(words.filter(isTelling), PARTS_WEIGHT / words.length)];
  return [...each(words, 1 - EXACT_SHARE * forms.length), ...each(forms, EXACT_SHARE)];
}

/** The `by` of `getUserById` would find nearly everything. */
function isTelling(part: string): boolean {
  return !STOP_WORDS.has(part);
}

/** Pairs cannot find a word of one character. Only queries use the runtime's dictionary, as it changes with Node. */
function loneCharacters(characters: string[]): string[] {
  if (characters.length === 1) return characters;

  const segments = new Intl.Segmenter("zh", { granularity: "word" }).segment(characters.join(""));
  return Array.from(segments, ({ segment }) => segment).filter((segment) => /^\p{sc=Han}$/u.test(segment));
}
