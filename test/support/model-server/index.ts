// A stand-in for four model services, which refuses what they refuse. It shares no code with the clients.
import { STATUS_CODES } from "node:http";
import { anthropic } from "./anthropic.ts";
import { complete, tokensIn } from "./completion.ts";
import {
  EMBEDDING_ROUTES,
  type EmbeddingAnswer,
  type EmbeddingRoute,
  type SeenEmbedding,
  vectorOf,
} from "./embeddings.ts";
import type { Answer, Counted, Provider, Seen } from "./exchange.ts";
import { type Format, Illegal, parseJson } from "./format.ts";
import { gemini } from "./gemini.ts";
import { type Incoming, type Loopback, listen, type Outgoing } from "./loopback.ts";
import { mistral } from "./mistral.ts";
import { openai } from "./openai.ts";

export type { Answer, Counted, Provider, Seen };

export interface ModelServerOptions {
  /** The only key that is accepted. Without it, any key will do, or none. */
  key?: string;
  /** The most tokens of input, at four bytes of body each. More gets the service's own overflow error. */
  window?: number;
  respond(seen: Seen): Answer | Promise<Answer>;
  embed?(seen: SeenEmbedding): EmbeddingAnswer | Promise<EmbeddingAnswer>;
}

export interface ModelServer extends Loopback {
  /** The variables that point Troupe at this server. */
  env(provider: Provider): Record<string, string>;
  /** Every legal request, in order of arrival. */
  requests: (Seen & { raw: Incoming })[];
  /** The same for vectors. */
  embeddings: (SeenEmbedding & { raw: Incoming })[];
  /** Why each other request was turned away, and anything that `respond` threw. */
  rejections: string[];
  /** One entry for each stream that was begun. A stream that is cut off counts in full. */
  usage: Counted[];
}

const FORMATS: Record<Provider, Format> = { anthropic, gemini, mistral, openai };

export async function startModelServer({ key, window, respond, embed }: ModelServerOptions): Promise<ModelServer> {
  const requests: ModelServer["requests"] = [];
  const embeddings: ModelServer["embeddings"] = [];
  const rejections: string[] = [];
  const usage: Counted[] = [];

  function reject(reason: string, status: number, body: unknown): Outgoing {
    rejections.push(reason);
    return json(status, body);
  }

  async function serve(format: Format, incoming: Incoming): Promise<Outgoing> {
    const { seen, events } = format.accept(parseJson(incoming.body), incoming.path);
    const input = tokensIn(incoming.body);
    if (window !== undefined && input > window) {
      return reject(`overflow: ${input} tokens in a window of ${window}`, 400, format.overflowBody(input, window));
    }

    requests.push({ ...seen, raw: incoming });

    const answer = await respond(seen);
    if (answer.status) return failure(format, answer.status, answer);

    const completion = complete(answer, input, seen.maxTokens);
    usage.push({ model: seen.model, ...completion.usage });
    return stream(format, events(completion), answer);
  }

  async function serveVectors(route: EmbeddingRoute, incoming: Incoming): Promise<Outgoing> {
    const { seen, reply } = route.accept(parseJson(incoming.body), incoming.path);
    embeddings.push({ ...seen, raw: incoming });

    const answer = (await embed?.(seen)) ?? {};
    if (answer.status) return failure(FORMATS[route.provider], answer.status, answer);
    return json(200, reply(answer.vectors ?? seen.texts.map((text) => vectorOf(text, seen.dimensions))));
  }

  const loopback = await listen((incoming) => {
    const route = EMBEDDING_ROUTES.find(({ path }) => path.test(incoming.path));
    const format = route
      ? FORMATS[route.provider]
      : Object.values(FORMATS).find(({ path }) => path.test(incoming.path));
    if (!format) return reject(`unknown path ${incoming.path}`, 404, { error: { message: "Not found" } });

    if (key !== undefined && format.keyOf(incoming) !== key) {
      return reject("wrong key", format.wrongKey.status, format.wrongKey.body);
    }

    return (route ? serveVectors(route, incoming) : serve(format, incoming)).catch((thrown: Error) => {
      const status = thrown instanceof Illegal ? thrown.status : 400;
      return reject(thrown.message, status, format.errorBody(status, thrown.message));
    });
  });

  return {
    ...loopback,
    env: (provider) => FORMATS[provider].env(loopback.url, key ?? "key-for-the-stand-in"),
    requests,
    embeddings,
    rejections,
    usage,
  };
}

function stream(format: Format, events: string[], { cutAfter, cutBy = "close", message }: Answer): Outgoing {
  const head = { status: 200, headers: { "content-type": "text/event-stream" } };
  const writes = events.slice(0, cutAfter);

  if (cutBy !== "error") return { ...head, writes, ending: cutBy };
  return { ...head, writes: [...writes, ...format.errorEvents(message ?? "Overloaded")] };
}

function failure(format: Format, status: number, { message, retryAfter }: Answer): Outgoing {
  const body = format.errorBody(status, message ?? STATUS_CODES[status] ?? "Overloaded", retryAfter);

  // Gemini asks for a wait in the body alone.
  return json(status, body, retryAfter && format !== gemini ? { "retry-after": String(retryAfter) } : {});
}

function json(status: number, body: unknown, headers: Record<string, string> = {}): Outgoing {
  return { status, headers: { "content-type": "application/json", ...headers }, writes: [JSON.stringify(body)] };
}
