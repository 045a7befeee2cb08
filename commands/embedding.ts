import type { Cap } from "../events/budget.ts";
import type { EmbeddingModel, PackedVectors } from "../events/passage.ts";

export const MOST_TEXTS_EMBEDDED = 64;

/** The bus subject on which a provider makes vectors. It answers with an `Outcome` whose value is `Embedded`. */
export function embeddingSubject(provider: string): string {
  return `embedding:${provider}`;
}

export interface EmbeddingRequest extends EmbeddingModel {
  texts: string[];
  /** Some models embed a query in another way than what it should find. */
  purpose: "query" | "document";
  /** The actor that asks, if one does. */
  caller?: { log: string; stream: string };
  /** Whose budget pays: a stream in its tree, a name for this attempt that is unique there, and its caps. */
  payer?: { stream: string; call: string; caps: Cap[] };
}

export interface Embedded {
  /** One for each text, in order, each of length 1. */
  vectors: PackedVectors;
  tokens: number;
  /** Dollars, or null if the model's price is unknown. */
  cost: number | null;
}
