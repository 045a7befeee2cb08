import type { EmbeddingRequest } from "../../commands/embedding.ts";
import type { ModelFailureCode, ModelRequest } from "../../commands/model.ts";
import type { Failure } from "../../events/failure.ts";
import type { Capabilities, Reply } from "../../events/model.ts";

export interface Delta {
  type: "text" | "thinking";
  text: string;
}

export interface GenerateOptions {
  /** Ends the request, and closes its connection. */
  signal: AbortSignal;
  /** The caller's estimate of the input, which tells a limit that will pass from one that never can. */
  likelyTokens?: number;
  onDelta(delta: Delta): void;
  /** Called for every piece of the stream, text or not, so that a stall can be told from slow work. */
  onProgress(): void;
}

export interface ModelFailure extends Failure {
  code: ModelFailureCode;
  /** The service surely did no work for it: it was never reached, or it answered with an error status. */
  isFree?: boolean;
}

export const CANCELLED: ModelFailure = { code: "cancelled", message: "The request was cancelled." };

/** `mostWritten` bounds the tokens of a reply that the service itself ended with an error, and so did not go on with. */
export type Generation =
  { ok: true; reply: Omit<Reply, "model" | "cost"> } | { ok: false; error: ModelFailure; mostWritten?: number };

/** One provider's wire format. */
export interface ModelClient {
  readonly capabilities: Capabilities;

  /**
   * Makes exactly one request: it never retries, keeps no deadline and never throws. A stream that ends
   * before the provider says why it stopped is a failure, whatever had arrived.
   */
  generate(request: ModelRequest, options: GenerateOptions): Promise<Generation>;
}

export type EmbeddingBatch = Omit<EmbeddingRequest, "payer">;

/** The vectors are in the order of their texts, but as the service sent them: the caller checks and scales them. */
export type Embedding =
  | { ok: true; vectors: ArrayLike<number>[]; tokens?: number }
  /** `concernsAll` says that no one text is to blame, so a part of the batch would fare no better. */
  | { ok: false; error: ModelFailure; concernsAll?: boolean };

export interface Embedder {
  /** The most that one request may hold. */
  readonly limits: { texts: number; tokens: number };

  /** Makes exactly one request: it never retries, keeps no deadline and never throws. */
  embed(batch: EmbeddingBatch, signal: AbortSignal): Promise<Embedding>;
}

/** All that a client may use to reach its service. It reads nothing from the environment. */
export interface Endpoint {
  key?: string;
  baseUrl?: string;
}

export function codeOfStatus(status: number | undefined): ModelFailureCode {
  if (status === undefined || status >= 500) return "overload";
  if (status === 401 || status === 403) return "auth";
  if (status === 402) return "quota";
  if (status === 408) return "connection";
  if (status === 413) return "overflow";
  return status === 429 ? "rate_limit" : "bad_request";
}
