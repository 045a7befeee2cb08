// The three services' endpoints for vectors.
import { createHash } from "node:crypto";
import { z } from "zod";
import { tokensIn } from "./completion.ts";
import type { Answer, Provider } from "./exchange.ts";
import { demand, Illegal, parse } from "./format.ts";

/** A legal request for vectors. */
export interface SeenEmbedding {
  format: Provider;
  model: string;
  texts: string[];
  dimensions: number;
  /** Gemini's. */
  taskType?: string;
}

export interface EmbeddingAnswer extends Pick<Answer, "status" | "message" | "retryAfter"> {
  /** By default, `vectorOf` each text. */
  vectors?: unknown[];
}

export interface EmbeddingRoute {
  provider: Provider;
  path: RegExp;
  /** Throws `Illegal` for a request that the service would refuse. */
  accept(json: unknown, path: string): { seen: SeenEmbedding; reply(vectors: unknown[]): unknown };
}

const MODELS: Record<string, { dimensions: number; shortens: boolean }> = {
  "gemini/gemini-embedding-001": { dimensions: 3072, shortens: true },
  "gemini/gemini-embedding-2": { dimensions: 3072, shortens: true },
  "mistral/mistral-embed": { dimensions: 1024, shortens: false },
  "mistral/codestral-embed": { dimensions: 1536, shortens: true },
  "openai/text-embedding-3-small": { dimensions: 1536, shortens: true },
  "openai/text-embedding-3-large": { dimensions: 3072, shortens: true },
  "openai/text-embedding-ada-002": { dimensions: 1536, shortens: false },
};

const WINDOW = 8192;
const GEMINI_PATH = /^\/gemini\/v1beta\/models\/([^:]+):batchEmbedContents$/;

const Text = z.string().min(1);
const Input = z.union([Text.transform((text) => [text]), z.array(Text).min(1)]);
const Size = z.int().positive().optional();
const Encoding = z.enum(["float", "base64"]).optional();

const GeminiRequest = z.strictObject({
  model: z.string(),
  content: z.strictObject({ role: z.string().optional(), parts: z.array(z.strictObject({ text: Text })).min(1) }),
  taskType: z.enum(["RETRIEVAL_QUERY", "RETRIEVAL_DOCUMENT", "SEMANTIC_SIMILARITY"]).optional(),
  outputDimensionality: Size,
});
const GeminiBody = z.strictObject({ requests: z.array(GeminiRequest).min(1) });
const MistralBody = z.strictObject({
  model: z.string(),
  input: Input,
  output_dimension: Size,
  encoding_format: Encoding,
});
const OpenaiBody = z.strictObject({ model: z.string(), input: Input, dimensions: Size, encoding_format: Encoding });

/** The same for the same text, and not of length 1, as Gemini's shortened vectors are not. */
export function vectorOf(text: string, dimensions: number): number[] {
  const bytes = createHash("shake256", { outputLength: dimensions }).update(text).digest();
  return Array.from(bytes, (byte) => (byte - 127.5) / 256);
}

/** The parts of one content make one vector. It cuts a long text itself, and reports no tokens. */
const gemini: EmbeddingRoute = {
  provider: "gemini",
  path: GEMINI_PATH,

  accept(json, path) {
    const { requests } = parse(GeminiBody, json);
    const model = GEMINI_PATH.exec(path)?.[1] ?? "";
    const [{ taskType, outputDimensionality }] = requests;

    demand(requests.length <= 100, "BatchEmbedContentsRequest.requests: at most 100 requests can be in one batch");
    demand(
      requests.every((request) => request.model === `models/${model}`),
      "BatchEmbedContentsRequest.requests: model must match the model of the batch",
    );

    const texts = requests.map(({ content }) => content.parts.map(({ text }) => text).join(""));
    return {
      seen: { ...seenOf("gemini", model, texts, outputDimensionality), taskType },
      reply: (vectors) => ({ embeddings: vectors.map((values) => ({ values })) }),
    };
  },
};

const mistral: EmbeddingRoute = {
  provider: "mistral",
  path: /^\/mistral\/v1\/embeddings$/,

  accept(json) {
    const { model, input, output_dimension, encoding_format } = parse(MistralBody, json, 422);

    demand(input.length <= 256, "Too many inputs in request, split into more batches.");
    for (const [id, tokens] of input.map(tokensIn).entries()) {
      demand(tokens <= WINDOW, `Input id ${id} has ${tokens} tokens, exceeding max ${WINDOW} tokens.`);
    }
    demand(tokensOf(input) <= 16_384, "Too many tokens overall, split into more batches.");

    const seen = seenOf("mistral", model, input, output_dimension);
    return { seen, reply: (vectors) => ({ id: "1", ...list(seen, vectors, encoding_format) }) };
  },
};

const openai: EmbeddingRoute = {
  provider: "openai",
  path: /^\/openai\/v1\/embeddings$/,

  accept(json) {
    const { model, input, dimensions, encoding_format } = parse(OpenaiBody, json);

    demand(input.length <= 2048, "Invalid 'input': array length must be 2048 or less.");
    for (const [at, tokens] of input.map(tokensIn).entries()) {
      demand(tokens <= WINDOW, `Invalid 'input[${at}]': maximum input length is ${WINDOW} tokens.`);
    }
    demand(tokensOf(input) <= 300_000, `Requested ${tokensOf(input)} tokens, max 300000 tokens per request`);

    const seen = seenOf("openai", model, input, dimensions);
    return { seen, reply: (vectors) => list(seen, vectors, encoding_format) };
  },
};

export const EMBEDDING_ROUTES = [gemini, mistral, openai];

function seenOf(format: Provider, model: string, texts: string[], asked: number | undefined): SeenEmbedding {
  const known = MODELS[`${format}/${model}`];
  if (!known) throw new Illegal(`Invalid model: ${model}`, format === "mistral" ? 400 : 404);

  demand(asked === undefined || known.shortens, "This model does not support specifying dimensions.");
  demand((asked ?? 0) <= known.dimensions, `The dimensions must be at most ${known.dimensions}.`);
  return { format, model, texts, dimensions: asked ?? known.dimensions };
}

function tokensOf(texts: string[]): number {
  return texts.reduce((sum, text) => sum + tokensIn(text), 0);
}

/** The rows come last first, since only their `index` is promised. */
function list({ model, texts }: SeenEmbedding, vectors: unknown[], encoding = "float") {
  const encoded = (vector: unknown) =>
    encoding === "float" ? vector : Buffer.from(Float32Array.from(vector as number[]).buffer).toString("base64");
  const data = vectors.map((vector, index) => ({ object: "embedding", index, embedding: encoded(vector) })).reverse();

  return { object: "list", model, data, usage: { prompt_tokens: tokensOf(texts), total_tokens: tokensOf(texts) } };
}
