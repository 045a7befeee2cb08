// The shapes that both engines store. All of a user's text is kept as JSON, which escapes what an engine would refuse
// or alter: NUL, and half of a surrogate pair.
import type { Labels, Passage } from "../../events/passage.ts";
import { lengthOf, packed, termsOf } from "./keyword/passage-terms.ts";
import type { Entry, Found, IndexChange, Ref, Scope } from "./port.ts";

/** Raise it when the tables or the reading of text change: every index is then made again. */
const FORMAT = 1;
/** The longest vector that sqlite-vec takes, and the greatest of pgvector's 16-bit floats. */
const MOST_DIMENSIONS = 8192;
const GREATEST_COMPONENT = 65_504;

export interface EntryRow {
  collection: string;
  source: string;
  tags: string[];
  about: string;
  passages: PassageRow[];
}

export interface PassageRow {
  place: number;
  key: string;
  length: number;
  terms: string;
  passage: string;
}

export interface RefRow {
  source: string;
  place: number;
}

export type FoundRow = RefRow & { about: string; passage: string };

/** `prefix` begins the stored form of every source that is wanted. */
export interface Filter {
  prefix: string;
  tags: string[];
}

export function quoted(text: string): string {
  return JSON.stringify(text);
}

export function unquoted(stored: string): string {
  return JSON.parse(stored);
}

/** What an index was made from, and how. */
export function originOf(source: string): string {
  return `${FORMAT} ${quoted(source)}`;
}

export function entryRow({ collection, source, title, labels, extra, passages }: Entry): EntryRow {
  return {
    collection: quoted(collection),
    source: quoted(source),
    tags: tagsOf(labels),
    about: JSON.stringify({ title, labels, extra }),
    passages: passages.map(({ key, ...passage }, place) => {
      const terms = termsOf(passage, title);
      return {
        place,
        key: quoted(key),
        length: lengthOf(terms),
        terms: packed(terms),
        passage: JSON.stringify(passage),
      };
    }),
  };
}

/** By stored key. A vector that cannot be compared is left out, since refusing it would stop the index for good. */
export function usableVectors({ keys, vectors }: IndexChange & { type: "vectors" }): Map<string, Float32Array> {
  const usable = new Map<string, Float32Array>();

  for (const [index, key] of keys.entries()) {
    const vector = vectors[index];
    if (vector && isComparable(vector)) usable.set(quoted(key), vector);
  }
  return usable;
}

export function isComparable(vector: Float32Array): boolean {
  let greatest = 0;
  for (let index = 0; index < vector.length; index++) greatest = Math.max(greatest, Math.abs(vector[index] ?? 0));

  return vector.length <= MOST_DIMENSIONS && greatest > 0 && greatest <= GREATEST_COMPONENT;
}

export function filterOf({ prefix = "", labels = {} }: Scope): Filter | undefined {
  const tags = tagsOf(labels);
  return prefix === "" && tags.length === 0 ? undefined : { prefix: quoted(prefix).slice(0, -1), tags };
}

export function limitOf({ limit }: Scope): number {
  return limit > 0 ? Math.min(Math.trunc(limit), 1e9) : 0;
}

export function refOf({ source, place }: RefRow): Ref {
  return { source: unquoted(source), index: place };
}

export function foundOf(row: FoundRow): Found {
  const passage: Passage = JSON.parse(row.passage);
  const about: Pick<Entry, "title" | "labels" | "extra"> = JSON.parse(row.about);

  return { ...refOf(row), ...passage, ...about };
}

function tagsOf(labels: Labels): string[] {
  return Object.entries(labels).map((pair) => JSON.stringify(pair));
}
