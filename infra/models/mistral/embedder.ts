import { Embeddings } from "@mistralai/mistralai/sdk/embeddings.js";
import type { Embedder, Endpoint } from "../port.ts";
import { wireEmbedder } from "../wire-embedder.ts";
import { diagnose } from "./errors.ts";
import { MISTRAL, sdkOptions } from "./sdk.ts";

const OVERFLOW = /too many (tokens|inputs)|exceeding max/i;

export function mistralEmbedder(endpoint: Endpoint): Embedder {
  return wireEmbedder(endpoint, {
    baseUrl: MISTRAL,
    // Both 128 and 256 have been reported as its limit on texts.
    limits: { texts: 128, tokens: 16_384 },

    diagnose: (complaint) =>
      complaint.status === 400 && OVERFLOW.test(complaint.reason) ? { code: "overflow" } : diagnose(complaint),

    async exchange({ model, texts, dimensions }, wire) {
      const sdk = new Embeddings(sdkOptions(endpoint, wire));
      const { data, usage } = await sdk.create({ model, inputs: texts, outputDimension: dimensions });
      return { rows: data, tokens: usage.promptTokens };
    },
  });
}
