// What a knowledge base remembers. The chart is in machine.ts, and how each event changes this is in memory.ts.
import type { Fate } from "../../events/document.ts";
import type { Failure } from "../../events/failure.ts";
import type { Root, Terms, Upload } from "../../events/knowledge.ts";
import type { Labels } from "../../events/passage.ts";
import { Table } from "../table.ts";

/** What is known of one document. It never holds the text, so a large base stays small in memory. */
export interface Card extends Pick<Fate, "hash" | "space" | "mayPass"> {
  status: "indexed" | "skipped" | "failed";
  /** The root that last listed it. An upload has none. */
  root?: string;
  stamp?: string;
  labels: Labels;
  /** The version of the chunker that read it. */
  chunker?: number;
}

/** A document that is due to be looked at. */
export interface Job {
  source: string;
  stamp?: string;
  /** How many links led to it. */
  depth?: number;
  upload?: Upload;
  /** Only its vectors are wanted. */
  isIndexed?: boolean;
}

/** A job that has begun. `key` names its child. */
export type Work = Job & { key: string; root?: Root; embeds: boolean };

export interface Knowledge {
  base: string;
  terms: Terms;
  roots: Table<Root>;
  cards: Table<Card>;
  /** The model whose vectors searches use. */
  space?: string;

  /** What has been asked for, and not begun. */
  dueRoots: string[];
  dueUploads: Upload[];

  /** The root that is being brought up to date, if the jobs are a root's. */
  root?: Root;
  followsLinks?: boolean;
  /** Jobs in order, keyed by their place. Those before `head` have begun. */
  queue: Table<Job>;
  head: number;
  /** The pages that a crawl has met, and whether a failure or its limit may have kept it from others. */
  seen: Table<true>;
  isPartial: boolean;
  isCapped: boolean;
  /** By source. */
  working: Table<Work>;

  /** Counts, which name children, listings and the accounts in its budget. */
  versions: number;
  listings: number;
  passes: number;
  /** After one document could not be embedded, the rest are not made to wait for the same. */
  embeddingError?: Failure;
  hasBackfilled: boolean;
}

export const NO_JOBS = {
  queue: Table.empty<Job>(),
  head: 0,
  seen: Table.empty<true>(),
  isPartial: false,
  isCapped: false,
};

export const EMPTY: Knowledge = {
  ...NO_JOBS,
  base: "",
  terms: { maxCost: 0 },
  roots: Table.empty(),
  cards: Table.empty(),
  dueRoots: [],
  dueUploads: [],
  working: Table.empty(),
  versions: 0,
  listings: 0,
  passes: 0,
  hasBackfilled: false,
};

export function sourcesWhere({ cards }: Knowledge, isWanted: (card: Card, source: string) => boolean): string[] {
  return cards.entries().flatMap(([source, card]) => (isWanted(card, source) ? source : []));
}
