import type { ModelRequest } from "../../commands/model.ts";
import type { Part, Usage } from "../../events/model.ts";
import type { Embedder, EmbeddingBatch, ModelClient, ModelFailure } from "../../infra/models/port.ts";
import { scriptEmbedder } from "../../infra/models/script/embedder.ts";

export type Say =
  | string
  | {
      text?: string;
      json?: unknown;
      calls?: [tool: string, input?: object][];
      parts?: Part[];
      stop?: "truncated" | "refused";
      usage?: Usage;
    }
  | { error: ModelFailure };

export type Respond = (request: ModelRequest, signal: AbortSignal) => Say | Promise<Say>;

type Vectors = ArrayLike<number>[] | { vectors: ArrayLike<number>[]; tokens?: number } | { error: ModelFailure };

/** Vectors alone count as a token each. With nothing, the script provider's stand-in answers. */
export type Embed = (batch: EmbeddingBatch, signal: AbortSignal) => Vectors | undefined | Promise<Vectors | undefined>;

/** The first user message, and how many replies there have been. */
export const taskOf = ({ messages: [first] }: ModelRequest) => (first?.role === "user" ? first.text : "");
export const turnOf = ({ replies = 0 }: ModelRequest) => replies;

export function inTurn(...replies: Say[]): Respond {
  return (request) => replies[turnOf(request)] ?? { error: { code: "bad_request", message: "No reply is left." } };
}

/** A scripted model whose script is a function, and which keeps what it was asked. */
export function scriptedModel(respond: Respond, embed?: Embed) {
  const requests: ModelRequest[] = [];

  const client: ModelClient = {
    capabilities: {
      streaming: true,
      thinking: false,
      parallelTools: true,
      structuredOutput: false,
      structuredOutputWithTools: false,
      temperature: false,
    },

    async generate(request, { signal, onDelta }) {
      requests.push(request);
      const answer = await respond(request, signal);
      const say = typeof answer === "string" ? { text: answer } : answer;
      if ("error" in say) return { ok: false, error: say.error };

      const text = say.json === undefined ? say.text : JSON.stringify(say.json);
      for (const word of text?.split(/(?<= )/) ?? []) onDelta({ type: "text", text: word });

      const calls = (say.calls ?? []).map(([tool, input = {}]) => ({ type: "call", tool, input }));
      const parts = say.parts ?? ([...(text ? [{ type: "text", text }] : []), ...calls] as Part[]);
      return { ok: true, reply: { parts, stop: say.stop ?? "complete", usage: say.usage ?? { input: 10, output: 2 } } };
    },
  };

  return { requests, connect: async () => client, ...scriptedEmbedder(embed) };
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
