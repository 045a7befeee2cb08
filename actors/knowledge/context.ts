// What a knowledge base remembers. The chart is in machine.ts, and how each event changes this is in updates.ts.
import type { Cap } from "../../events/budget.ts";
import type { Fate } from "../../events/document.ts";
import type { Failure } from "../../events/failure.ts";
import type { KnowledgeEvent, Root, Terms, Upload } from "../../events/knowledge.ts";
import type { Labels } from "../../events/passage.ts";
import { Table } from "../table.ts";

/** What is known of one document. It never holds the text, so a large base stays small in memory. */
export interface Card extends Pick<Fate, "hash" | "space" | "isTransient"> {
  status: "indexed" | "skipped" | "failed";
  /** The root that it belongs to. An upload has none. */
  root?: string;
  stamp?: string;
  labels: Labels;
  /** The version of the chunker that read it. */
  chunker?: number;
  /** The embedding model would not take its text. */
  isRefused?: boolean;
}

/** A document that is due to be looked at. */
export interface Job {
  source: string;
  root?: string;
  stamp?: string;
  /** How many links led to it. */
  depth?: number;
  upload?: Upload;
  /** It is indexed already. */
  isForVectors?: boolean;
  /** Of the request that asked for it. */
  cap: Cap;
}

/** A job that has begun. `key` names its child, and `reader` is the root by whose rights and limits it is read. */
export type Work = Job & { key: string; reader?: Root; labels: Labels; embeds: boolean };

export interface Knowledge {
  base: string;
  terms: Terms;
  roots: Table<Root>;
  /** The roots that have ever been gone through. */
  listed: Table<true>;
  cards: Table<Card>;
  /** The model whose vectors searches use. */
  space?: string;

  /** What has been asked for, and not begun. */
  dueRoots: { name: string; cap: Cap }[];
  dueUploads: { upload: Upload; cap: Cap }[];
  /** Of the latest request. A sync asks for everything, so its cap also holds for the batch that is under way. */
  cap: Cap;
  syncCap?: Cap;

  /** The roots that are being brought up to date: some paths, or one site. */
  batch: { root: Root; cap: Cap }[];
  followsLinks?: boolean;
  /** Jobs in order, keyed by their place. Those before `head` have begun. */
  queue: Table<Job>;
  head: number;
  /** The files that the listing found deleted, and the sources that have been removed since. */
  gone: { source: string; root: string }[];
  dropped: Table<true>;
  /** The pages that a crawl has met, and whether a failure or its limit may have kept it from others. */
  seen: Table<true>;
  isPartial: boolean;
  isCapped: boolean;
  /** By source. */
  working: Table<Work>;

  /** Counts, which name children, listings and the accounts in its budget. */
  versions: number;
  listings: number;
  requests: number;
  /** After one document could not be embedded, the rest are not made to wait for the same. */
  embeddingError?: Failure;
  hasBackfilled: boolean;
}

export const NO_BATCH = {
  batch: [],
  followsLinks: undefined,
  syncCap: undefined,
  queue: Table.empty<Job>(),
  head: 0,
  gone: [],
  dropped: Table.empty<true>(),
  seen: Table.empty<true>(),
  isPartial: false,
  isCapped: false,
} satisfies Partial<Knowledge>;

export const EMPTY: Knowledge = {
  ...NO_BATCH,
  base: "",
  terms: { maxCost: 0 },
  roots: Table.empty(),
  listed: Table.empty(),
  cards: Table.empty(),
  dueRoots: [],
  dueUploads: [],
  cap: { account: "", cap: 0 },
  working: Table.empty(),
  versions: 0,
  listings: 0,
  requests: 0,
  hasBackfilled: false,
};

export function sourcesWhere({ cards }: Knowledge, isWanted: (card: Card, source: string) => boolean): string[] {
  return cards.entries().flatMap(([source, card]) => (isWanted(card, source) ? source : []));
}

/** The site that is being crawled, if one is. */
export function siteOf({ batch: [first] }: Knowledge): (Root & { type: "site" }) | undefined {
  return first?.root.type === "site" ? first.root : undefined;
}

export function removed(source: string): KnowledgeEvent {
  return { type: "document.removed", data: { source } };
}
