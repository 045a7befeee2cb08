import { z } from "zod";
import { MOST_TEXTS_EMBEDDED } from "../../commands/embedding.ts";
import type { ModelFailureCode, ModelRequest } from "../../commands/model.ts";
import { checkDepth } from "../../commands/nesting.ts";
import { parsed } from "../../commands/validation.ts";
import { messageOf } from "../../events/failure.ts";
import { Reply, splitModel } from "../../events/model.ts";
import {
  CANCELLED,
  codeOfStatus,
  type Embedder,
  type Endpoint,
  type GenerateOptions,
  type Generation,
  type ModelClient,
  type ModelFailure,
} from "../../infra/models/port.ts";
import type { Provider } from "../project/providers.ts";

type Generate = NonNullable<Provider["generate"]>;

const Generated = z.preprocess(
  (value) => (typeof value === "string" ? { parts: [{ type: "text", text: value }] } : value),
  z.object({
    parts: Reply.shape.parts,
    stop: Reply.shape.stop.default("complete"),
    reason: Reply.shape.reason,
    usage: Reply.shape.usage.default({ input: 0, output: 0 }),
  }),
);

/** A provider whose replies a plugin makes. The call ends on an abort, whether or not the plugin heeds it. */
export function pluginClient(generate: Generate, { key }: Endpoint): ModelClient {
  return {
    capabilities: {
      streaming: true,
      thinking: true,
      parallelTools: true,
      structuredOutput: false,
      structuredOutputWithTools: false,
      temperature: true,
    },

    async generate(request, options) {
      const { signal } = options;
      if (signal.aborted) return { ok: false, error: { ...CANCELLED, isFree: true } };

      let cancel = (): void => {};
      const cancelled = new Promise<Generation>((resolve) => {
        cancel = () => resolve({ ok: false, error: CANCELLED });
      });

      signal.addEventListener("abort", cancel);
      const generation = await Promise.race([cancelled, attempt(generate, request, key, options)]);
      signal.removeEventListener("abort", cancel);
      return generation;
    },
  };
}

async function attempt(
  generate: Generate,
  request: ModelRequest,
  key: string | undefined,
  { signal, onDelta, onProgress }: GenerateOptions,
): Promise<Generation> {
  try {
    // A copy, since the messages are part of the agent's state.
    const generated = await generate(structuredClone(request), {
      model: splitModel(request.model).name,
      key,
      signal,
      onDelta(delta) {
        onProgress();
        onDelta(delta);
      },
    });

    const reply = parsed(Generated, generated, "its reply");
    checkDepth(reply, "its reply");
    return { ok: true, reply };
  } catch (thrown) {
    return { ok: false, error: failureOf(thrown) };
  }
}

const Vectors = z.preprocess(
  (value) => (Array.isArray(value) ? { vectors: value } : value),
  z.object({ vectors: z.array(z.custom<ArrayLike<number>>()), tokens: z.number().optional() }),
);

/** A provider whose vectors a plugin makes. */
export function pluginEmbedder(embed: NonNullable<Provider["embed"]>, { key }: Endpoint): Embedder {
  return {
    limits: { texts: MOST_TEXTS_EMBEDDED, tokens: Number.POSITIVE_INFINITY },

    async embed({ model, texts, purpose, dimensions }, signal) {
      try {
        const made = await embed([...texts], { model: splitModel(model).name, key, signal, purpose, dimensions });
        return { ok: true, ...parsed(Vectors, made, "its reply") };
      } catch (thrown) {
        return { ok: false, error: failureOf(thrown) };
      }
    },
  };
}

/** An error is judged by its `status`, as most clients' errors have one. Only `fetch` failing is an outage without. */
function failureOf(thrown: unknown): ModelFailure {
  const { status, retryAfter } = Object(thrown);
  const message = messageOf(thrown);
  const hasStatus = typeof status === "number";
  const code: ModelFailureCode = hasStatus
    ? codeOfStatus(status)
    : /^(fetch failed|terminated)$/.test(message)
      ? "connection"
      : "bad_request";

  return { code, message, ...(hasStatus && { isFree: true }), ...(Number.isFinite(retryAfter) && { retryAfter }) };
}
