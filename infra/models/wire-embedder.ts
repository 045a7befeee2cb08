import { splitModel } from "../../events/model.ts";
import type { Complaint, Diagnosis } from "./complaint.ts";
import { flawIn, plainFailureOn, presentable } from "./failure.ts";
import { CANCELLED, type Embedder, type Embedding, type EmbeddingBatch, type Endpoint } from "./port.ts";
import { Wire } from "./wire.ts";

/** The services refuse an empty text. */
const BLANK = "(empty)";

interface Row {
  /** Absent where the order of the rows is that of the texts. */
  index?: number;
  embedding?: number[];
}

/** All that differs between providers. */
export interface EmbeddingFormat {
  baseUrl: string;
  limits: Embedder["limits"];
  /** Some servers of this format need no key. */
  keyless?: boolean;
  /** The batch names its model without the provider. */
  exchange(batch: EmbeddingBatch, wire: Wire): Promise<{ rows: Row[] | undefined; tokens?: number }>;
  diagnose(complaint: Complaint): Diagnosis;
}

export function wireEmbedder(endpoint: Endpoint, format: EmbeddingFormat): Embedder {
  const address = endpoint.baseUrl || format.baseUrl;
  const key = endpoint.key?.trim() ?? "";
  const flaw = flawIn(address, key, format.keyless);

  return {
    limits: format.limits,

    async embed(batch, signal) {
      const obstacle = signal.aborted ? CANCELLED : flaw;
      if (obstacle) return { ok: false, error: { ...obstacle, isFree: true }, concernsAll: true };

      const wire = new Wire(new URL(address), { signal, onProgress() {}, isWhole: true });
      const embedding = await attempt(asSent(batch), format, wire).finally(wire.close);
      if (embedding.ok) return embedding;

      const error = signal.aborted ? CANCELLED : presentable(embedding.error, key);
      return { ...embedding, error: wire.isFree ? { ...error, isFree: true } : error };
    },
  };
}

function asSent(batch: EmbeddingBatch): EmbeddingBatch {
  const texts = batch.texts.map((text) => (text.trim() ? text.toWellFormed() : BLANK));
  return { ...batch, model: splitModel(batch.model).name, texts };
}

async function attempt(batch: EmbeddingBatch, format: EmbeddingFormat, wire: Wire): Promise<Embedding> {
  try {
    const { rows, tokens } = await format.exchange(batch, wire);
    return rows ? inOrder(rows, tokens) : broken(wire, format);
  } catch (thrown) {
    return broken(wire, format, thrown);
  }
}

function inOrder(rows: Row[], tokens: number | undefined): Embedding {
  const sorted = rows.map(({ index, embedding }, at) => ({ index: index ?? at, embedding }));
  sorted.sort((a, b) => a.index - b.index);

  if (sorted.some(({ index }, at) => index !== at)) {
    return unusable("The service numbered its vectors so that they cannot be matched to the texts.");
  }
  return { ok: true, vectors: sorted.map(({ embedding }) => embedding ?? []), tokens };
}

function broken(wire: Wire, { diagnose }: EmbeddingFormat, thrown?: unknown): Embedding {
  const { response, overheard, baseUrl } = wire;

  const error = plainFailureOn(wire, thrown, diagnose);
  if (error) return { ok: false, error, concernsAll: !response || response.status === 404 };

  const isJson = response?.headers.get("content-type")?.includes("json");
  const isCut = isJson && (!overheard.hasEnded || thrown instanceof SyntaxError);
  if (!isCut) return unusable(`${baseUrl} did not answer with vectors. Check the address.`);

  return { ok: false, error: { code: "connection", message: `The reply from ${baseUrl} broke off.` } };
}

function unusable(message: string): Embedding {
  return { ok: false, error: { code: "bad_request", message }, concernsAll: true };
}
