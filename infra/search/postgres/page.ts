// A page of changes, as `troupe.search_write` takes it.
import type { IndexChange } from "../port.ts";
import { entryRow, quoted, usableVectors } from "../rows.ts";
import { Floats } from "./floats.ts";

/** A `tsvector` holds a megabyte of lexemes and their places, up to 256 places for each, and none after 16,383. */
const MOST_BYTES = 900_000;
const MOST_PLACES = 256;
const LAST_PLACE = 16_383;
/** At most what a lexeme takes beside its own letters and places: its tag, its count and padding. */
const LEXEME_BYTES = 24;

export function pageOf(changes: IndexChange[]): [changes: string | null, floats: Buffer | null] {
  if (changes.length === 0) return [null, null];

  const floats = new Floats();
  return [JSON.stringify(changes.map((change) => rowOf(change, floats))), floats.encoded()];
}

function rowOf(change: IndexChange, floats: Floats): object {
  const { type } = change;
  const collection = quoted(change.collection);

  if (type === "adopt") return { type, collection, space: change.space === undefined ? null : quoted(change.space) };
  if (type === "vectors") {
    const vectors = [...usableVectors(change)].map(([key, vector]) => ({ key, ...floats.add(vector) }));
    return { type, collection, space: quoted(change.space), vectors };
  }
  if (type === "remove" || change.passages.length === 0)
    return { type: "remove", collection, source: quoted(change.source) };

  const entry = entryRow(change);
  return { type, ...entry, passages: entry.passages.map((row) => ({ ...row, lexemes: lexemesOf(row.terms) })) };
}

/** The text of a `tsvector`. What would not fit is left out, since a refusal would stop the index for good. */
function lexemesOf(packed: string): string {
  const places = new Map<string, number[]>();
  let place = 0;
  let bytes = 0;

  for (const term of packed.match(/[^ \n]+/g) ?? []) {
    const known = places.get(term);
    place = Math.min(place + 1, LAST_PLACE);

    if (known) {
      if (known.length < MOST_PLACES && place < LAST_PLACE) known.push(place);
      continue;
    }

    bytes += Buffer.byteLength(term) + LEXEME_BYTES;
    if (bytes < MOST_BYTES) places.set(term, [place]);
  }
  return Array.from(places, ([term, list]) => `'@${term}':${list.join(",")}`).join(" ");
}
