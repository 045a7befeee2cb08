import type { Complaint, Diagnosis } from "../complaint.ts";
import type { Embedder, Endpoint } from "../port.ts";
import { wireEmbedder } from "../wire-embedder.ts";
import { diagnose } from "./errors.ts";
import { OPENAI, Sdk, serverAt } from "./sdk.ts";

const LIMITS = {
  openai: { texts: 2048, tokens: 300_000 },
  // Its limits are unknown, and it may be a laptop that must answer before the deadline.
  compatible: { texts: 32, tokens: 16_384 },
};

/** In the words of OpenAI, Ollama and llama.cpp, which may say it with a 500. */
const OVERFLOW = /maximum input length|tokens per request|exceeds the context length|too large to process/i;

/** OpenAI, or any server that speaks its embeddings. */
export function openaiEmbedder(endpoint: Endpoint): Embedder {
  return wireEmbedder(endpoint, {
    baseUrl: OPENAI,
    limits: LIMITS[serverAt(endpoint)],
    keyless: true,
    diagnose: diagnoseEmbedding,

    async exchange({ model, texts, dimensions }, wire) {
      // Otherwise the SDK asks for Base64, and decodes as that the floats of a server that took no notice.
      const request = { model, input: texts, dimensions, encoding_format: "float" } as const;
      const { data, usage } = await new Sdk(endpoint, wire).embeddings.create(request);
      return { rows: data, tokens: usage?.prompt_tokens };
    },
  });
}

function diagnoseEmbedding(complaint: Complaint): Diagnosis {
  if (OVERFLOW.test(complaint.reason)) return { code: "overflow" };

  // A local server that was not set up to embed, or whose model fails on one text. Waiting will not help.
  const isLasting = /not support embeddings|unsupported value: NaN/i.test(complaint.reason);
  return isLasting ? { code: "bad_request" } : diagnose(complaint);
}
