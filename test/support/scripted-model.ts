import type { ModelRequest } from "../../commands/model.ts";
import type { Embedder, EmbeddingBatch, ModelFailure } from "../../infra/models/port.ts";
import { scriptEmbedder } from "../../infra/models/script/embedder.ts";
import { type Respond, scriptedModel as scriptedReplies } from "../../services/testing/scripted-model.ts";

export { inTurn, type Respond, type Say } from "../../services/testing/scripted-model.ts";

type Vectors = ArrayLike<number>[] | { vectors: ArrayLike<number>[]; tokens?: number } | { error: ModelFailure };

/** Vectors alone count as a token each. With nothing, the script provider's stand-in answers. */
export type Embed = (batch: EmbeddingBatch, signal: AbortSignal) => Vectors | undefined | Promise<Vectors | undefined>;

/** The first user message, and how many replies there have been. */
export const taskOf = ({ messages: [first] }: ModelRequest) => (first?.role === "user" ? first.text : "");
export const turnOf = ({ replies = 0 }: ModelRequest) => replies;

export function scriptedModel(respond: Respond, embed?: Embed) {
  return { ...scriptedReplies(respond), ...scriptedEmbedder(embed) };
}

function scriptedEmbedder(embed?: Embed) {
  const embeddings: EmbeddingBatch[] = [];
  const standIn = scriptEmbedder();

  const embedder: Embedder = {
    limits: standIn.limits,

    async embed(batch, signal) {
      embeddings.push(batch);
      const answer = await embed?.(batch, signal);

      if (!answer) return standIn.embed(batch, signal);
      if (Array.isArray(answer)) return { ok: true, vectors: answer, tokens: answer.length };
      return "error" in answer ? { ok: false, ...answer } : { ok: true, ...answer };
    },
  };

  return { embeddings, connectEmbedder: async () => embedder };
}
