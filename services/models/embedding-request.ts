import { formatDuration } from "../../events/duration.ts";
import { messageOf } from "../../events/failure.ts";
import type { Clock } from "../../infra/clock/port.ts";
import {
  CANCELLED,
  type Embedder,
  type Embedding,
  type EmbeddingBatch,
  type ModelFailure,
} from "../../infra/models/port.ts";

type Failed = Extract<Embedding, { ok: false }>;

/**
 * For each text a vector of length 1, or nothing if its numbers were of no use. All have as many dimensions.
 * `tokens` is absent if none were reported.
 */
export type Made = { ok: true; vectors: (Float32Array | undefined)[]; tokens?: number } | Failed;

export interface RequestParts {
  embedder: Embedder;
  clock: Clock;
  deadline: number;
}

/** Makes one request, and checks its reply. It ends on an abort or at the deadline, even if a plugin does not. */
export function requestVectors(batch: EmbeddingBatch, signal: AbortSignal, parts: RequestParts): Promise<Made> {
  const { embedder, clock, deadline } = parts;
  const hangUp = new AbortController();

  return new Promise((resolve) => {
    const end = (made: Made): void => {
      stopWaiting();
      signal.removeEventListener("abort", cancel);
      resolve(made);
    };
    const giveUp = (error: ModelFailure): void => {
      end({ ok: false, error });
      hangUp.abort();
    };
    const cancel = (): void => giveUp(CANCELLED);

    const message = `No vectors came for ${formatDuration(deadline)}.`;
    const stopWaiting = clock.after(deadline, () => giveUp({ code: "timeout", message }));
    signal.addEventListener("abort", cancel);

    embedder
      .embed(batch, hangUp.signal)
      .then((embedding) => checked(embedding, batch))
      .then(end, (thrown) => end(unusable(messageOf(thrown))));
  });
}

function checked(embedding: Embedding, batch: EmbeddingBatch): Made {
  if (!embedding.ok) return embedding;

  const flaw = flawInShape(embedding.vectors, batch);
  if (flaw) return unusable(flaw);

  const { tokens = 0 } = embedding;
  return {
    ok: true,
    vectors: embedding.vectors.map(unit),
    tokens: Number.isFinite(tokens) && tokens > 0 ? tokens : undefined,
  };
}

function flawInShape(vectors: ArrayLike<number>[], { texts, dimensions }: EmbeddingBatch): string | undefined {
  if (vectors.length !== texts.length) return `It gave ${vectors.length} vectors for ${texts.length} texts.`;
  if (!vectors.every(isList)) return "It gave a vector that is not a list of numbers.";

  const [length, other] = new Set(vectors.map((vector) => vector.length));
  if (other !== undefined) return `It gave vectors of both ${length} and ${other} dimensions.`;

  if (dimensions !== undefined && length !== dimensions) {
    return `It gave ${length} dimensions, and not ${dimensions}. If it cannot shorten its vectors, leave "dimensions" out.`;
  }
}

function isList(value: unknown): boolean {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

function unit(vector: ArrayLike<number>): Float32Array | undefined {
  const numbers = Array.from(vector);
  if (!numbers.every(Number.isFinite)) return undefined;

  const length = Math.sqrt(numbers.reduce((sum, number) => sum + number * number, 0));
  return length > 0 && Number.isFinite(length) ? new Float32Array(numbers.map((number) => number / length)) : undefined;
}

function unusable(message: string): Failed {
  return { ok: false, error: { code: "bad_request", message }, concernsAll: true };
}
