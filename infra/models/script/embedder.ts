import { hash } from "../../../events/hash.ts";
import { CANCELLED, type Embedder } from "../port.ts";

const DIMENSIONS = 256;

/** A stand-in that knows no meanings: texts are as close as the words that they share. A word is a token. */
export function scriptEmbedder(): Embedder {
  return {
    limits: { texts: 100, tokens: Number.POSITIVE_INFINITY },

    async embed({ texts, dimensions = DIMENSIONS }, signal) {
      if (signal.aborted) return { ok: false, error: { ...CANCELLED, isFree: true } };

      const worded = texts.map((text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [""]);
      return { ok: true, vectors: worded.map((words) => hashed(words, dimensions)), tokens: worded.flat().length };
    },
  };
}

/** Half of all words count against their place, so that unrelated texts come out near zero. */
function hashed(words: string[], dimensions: number): Float32Array {
  const vector = new Float32Array(dimensions);

  for (const word of new Set(words)) {
    const code = hash(word) >>> 0;
    const place = (code >>> 1) % dimensions;
    vector[place] = (vector[place] ?? 0) + (code & 1 ? 1 : -1);
  }

  // Words can cancel out, and a vector must have a direction.
  return vector.some(Boolean) ? vector : vector.fill(1);
}
