import type { Ref, Scope } from "../port.ts";
import type { Weights } from "./query.ts";

/** Of one collection alone, so that no other's contents change its scores. */
export interface Statistics {
  /** The number that its terms are tagged with. */
  collection: number;
  passages: number;
  words: number;
  /** How many passages hold each of the terms that were asked about. One that none holds is absent. */
  holders: Map<string, number>;
}

/** Asks for passages that hold any of some terms, or all of them side by side. */
export interface Trawl {
  match: "any" | "phrase";
  terms: string[];
  /** Where more match than the scope's limit, BM25 of these picks. Each weight includes the term's rarity. */
  weights: Weights;
  statistics: Statistics;
}

/** `terms` is packed. */
export type Candidate = Ref & { terms: string };

/** What keyword search needs of an engine's inverted index. */
export interface KeywordEngine {
  statistics(collection: string, terms: string[]): Promise<Statistics | undefined>;
  candidates(trawl: Trawl, scope: Scope): Promise<Candidate[]>;
}
