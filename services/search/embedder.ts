import { type Embedded, type EmbeddingRequest, embeddingSubject } from "../../commands/embedding.ts";
import type { Call, Outcome } from "../../commands/letter.ts";
import type { Cap } from "../../events/budget.ts";
import { type Failure, messageOf } from "../../events/failure.ts";
import { splitModel } from "../../events/model.ts";
import { spaceOf } from "../../events/passage.ts";
import type { Bus } from "../../infra/bus/port.ts";
import { BoundedMap } from "../kernel/bounded-map.ts";
import { unpack } from "../models/vectors.ts";
import { keyOf } from "./changes.ts";
import type { Indexer } from "./indexer.ts";

const QUERIES_KEPT = 200;
const DOCUMENTS_KEPT = 2000;

/** Who waits for the vectors, and who pays. */
export interface Customer {
  caller?: EmbeddingRequest["caller"];
  payer?: EmbeddingRequest["payer"];
  signal?: AbortSignal;
}

export type Vectors = { vectors: Float32Array[]; cost: number | null } | { error: Failure };

export function customerOf(
  { log, stream, effect, attempt }: Call<unknown>,
  caps: Cap[] | undefined,
  signal: AbortSignal,
): Customer {
  return { caller: { log, stream }, payer: caps && { stream, call: `${effect}@${attempt}`, caps }, signal };
}

/** Gets vectors from the providers, and never pays for a text that it has seen. */
export class Embedder {
  readonly #bus: Bus;
  readonly #indexer: Indexer;
  readonly #recent = new BoundedMap<string, Promise<Float32Array | undefined>>(DOCUMENTS_KEPT);
  readonly #queries = new BoundedMap<string, Promise<Vectors>>(QUERIES_KEPT);

  constructor(bus: Bus, indexer: Indexer) {
    this.#bus = bus;
    this.#indexer = indexer;
  }

  /** The cache is the index, which is made from the log, and what has been asked for too lately to be in that. */
  async documents(model: Model, texts: string[], customer: Customer): Promise<Vectors> {
    const [space, keys] = [spaceOf(model), texts.map(keyOf)];
    const known = await this.#indexer.read((index) => index.vectors(space, keys));

    for (const key of keys) {
      const shared = known.has(key) ? undefined : this.#recent.get(`${space} ${key}`);
      const vector = shared && (await shared);
      if (vector) known.set(key, vector);
    }

    const lacking = [...new Set(texts.filter((_text, index) => !known.has(keys[index] ?? "")))];
    const made = lacking.length > 0 ? await this.#buy(model, lacking, customer) : { vectors: [], cost: 0 };
    if ("error" in made) return made;

    for (const [index, text] of lacking.entries()) known.set(keyOf(text), made.vectors[index] as Float32Array);
    return { vectors: keys.map((key) => known.get(key) as Float32Array), cost: made.cost };
  }

  async query(model: Model, text: string, customer: Customer): Promise<Vectors> {
    const key = `${spaceOf(model)}\n${text}`;
    const earlier = await this.#queries.get(key);
    if (earlier && !("error" in earlier)) return earlier;

    const asked = this.#ask({ ...model, texts: [text], purpose: "query" }, customer);
    this.#queries.set(key, asked);
    return asked;
  }

  /** What it keeps in memory is the text of queries, and vectors of text. */
  clear(): void {
    this.#recent.clear();
    this.#queries.clear();
  }

  #buy(model: Model, texts: string[], customer: Customer): Promise<Vectors> {
    const asked = this.#ask({ ...model, texts, purpose: "document" }, customer);

    for (const [index, text] of texts.entries()) {
      const vector = asked.then((made) => ("error" in made ? undefined : made.vectors[index]));
      this.#recent.set(`${spaceOf(model)} ${keyOf(text)}`, vector);
    }
    return asked;
  }

  async #ask(request: EmbeddingRequest, { caller, payer, signal }: Customer): Promise<Vectors> {
    const { provider } = splitModel(request.model);
    const subject = embeddingSubject(provider);
    if (!this.#bus.isServed(subject)) {
      return { error: { code: "unserved", message: `The provider ${provider} has no host, or no working key.` } };
    }

    try {
      const outcome = await this.#bus.request<Outcome>(subject, { ...request, caller, payer }, { signal });
      if (outcome.status === "failed") return { error: outcome.error };

      const { vectors, cost } = (outcome as { value: unknown }).value as Embedded;
      return { vectors: unpack(vectors), cost };
    } catch (error) {
      return { error: { code: "connection", message: messageOf(error) } };
    }
  }
}

type Model = Pick<EmbeddingRequest, "model" | "dimensions">;
