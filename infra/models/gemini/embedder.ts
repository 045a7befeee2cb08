import type { EmbedContentParameters } from "@google/genai/web";
import type { Embedder, EmbeddingBatch, Endpoint } from "../port.ts";
import { wireEmbedder } from "../wire-embedder.ts";
import { diagnose } from "./errors.ts";
import { GEMINI, sdk } from "./sdk.ts";

const TASK_TYPES = { query: "RETRIEVAL_QUERY", document: "RETRIEVAL_DOCUMENT" };

/** The second generation ignores a task type, and reads its task from the text. */
const PREFIXES = { query: "task: search result | query: ", document: "title: none | text: " };

/** Gemini reports no tokens. */
export function geminiEmbedder(endpoint: Endpoint): Embedder {
  return wireEmbedder(endpoint, {
    baseUrl: GEMINI,
    limits: { texts: 100, tokens: Number.POSITIVE_INFINITY },
    diagnose,

    async exchange(batch, wire) {
      const { embeddings } = await sdk(endpoint, wire).models.embedContent(render(batch));
      return { rows: embeddings?.map(({ values }) => ({ embedding: values })) };
    },
  });
}

function render({ model, texts, purpose, dimensions }: EmbeddingBatch): EmbedContentParameters {
  const isPrefixed = model.includes("gemini-embedding-2");

  return {
    model,
    // Not a list of strings, which the SDK merges into one input for the second generation.
    contents: texts.map((text) => ({ parts: [{ text: isPrefixed ? PREFIXES[purpose] + text : text }] })),
    config: { taskType: isPrefixed ? undefined : TASK_TYPES[purpose], outputDimensionality: dimensions },
  };
}
