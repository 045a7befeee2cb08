import type { Position } from "../../events/commit.ts";
import type { Labels, Passage } from "../../events/passage.ts";

/** A document, or one entry of a memory. A collection is a knowledge base, or all that is remembered of a subject. */
export interface Address {
  collection: string;
  source: string;
}

/** `key` is a hash of all that is embedded of it. Passages with one key have one vector in each space. */
export type KeyedPassage = Passage & { key: string };

export interface Entry extends Address {
  title?: string;
  labels: Labels;
  /** Kept as it is, and never searched. */
  extra?: string;
  passages: KeyedPassage[];
}

export type IndexChange =
  /** Replaces whatever was there. The title and headings are searched too. Vectors of keys that remain are kept. */
  | ({ type: "put" } & Entry)
  | ({ type: "remove" } & Address)
  /** Those for keys that the collection does not hold are dropped. Each is of length 1. */
  | { type: "vectors"; collection: string; space: string; keys: string[]; vectors: Float32Array[] }
  /** Makes a space the collection's own, or none, and drops its vectors in every other. */
  | { type: "adopt"; collection: string; space: string | undefined };

export interface Scope {
  collection: string;
  /** Only entries that have all of these. */
  labels?: Labels;
  /** Only sources that begin so. */
  prefix?: string;
  limit: number;
}

/** Names a passage in the same way in every copy of the index. `index` is its place in its entry, from 0. */
export interface Ref {
  source: string;
  index: number;
}

/** A higher score is better. Scores of different searches cannot be compared. */
export type Hit = Ref & { score: number };

export type Found = Ref & Passage & Pick<Entry, "title" | "labels" | "extra">;

/** Made from the log, and can be thrown away at any time. Outages are met as the views meet them. */
export interface SearchIndex {
  readonly isShared: boolean;
  /** As for the views. */
  readonly remakes?: number;

  /** Makes the index, afresh unless it was made for the same `source`. */
  prepare(source: string): Promise<void>;
  /** Empties it, and puts the checkpoint back to the start. */
  reset(): Promise<void>;
  checkpoint(): Promise<Position>;
  /** Makes changes in order and moves the checkpoint, in one transaction, unless another writer has moved it first. */
  write(from: Position, to: Position, changes: IndexChange[]): Promise<boolean>;

  /** BM25, best first. Any text is a valid query, and a passage need not hold all its words. */
  keyword(query: string, scope: Scope): Promise<Hit[]>;
  /** By cosine, best first. It rejects with a `Problem` that says what to install if the engine has no vectors. */
  nearest(vector: Float32Array, space: string, scope: Scope): Promise<Hit[]>;
  /** The first passage of each of the entries that were put last, newest first. */
  latest(scope: Scope): Promise<Ref[]>;

  /** In the order asked for, less those that have gone. */
  passages(collection: string, refs: Ref[]): Promise<Found[]>;
  /** All the passages of one entry, in order. */
  entry(address: Address): Promise<Found[]>;
  /** The vectors that it holds for some keys, in any collection. */
  vectors(space: string, keys: string[]): Promise<Map<string, Float32Array>>;
  /** The collections that have an entry for a source. */
  collectionsWith(source: string): Promise<string[]>;
  /** The space that a collection has adopted. */
  spaceOf(collection: string): Promise<string | undefined>;

  /** Leaves no byte of what was removed in any file that Troupe itself keeps. */
  scour(): Promise<void>;
  close(): Promise<void>;
}
