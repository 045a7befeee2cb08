import type { Cancel } from "../../infra/clock/port.ts";
import type { Embedder, EmbeddingBatch } from "../../infra/models/port.ts";
import { type BatchMeans, sendBatch } from "./embedding-batch.ts";
import { type Item, type Order, wanted } from "./embedding-order.ts";
import { cautiousTokens } from "./embedding-size.ts";

const LONGEST_WAIT = 100;

type Purpose = EmbeddingBatch["purpose"];

/**
 * Joins the documents for one model and length of vector. They gather only while an earlier batch is out, so a lone
 * caller never waits, and batches grow with the load.
 */
export class Batcher {
  readonly #means: BatchMeans;
  #gathered: Item[] = [];
  #batchesOut = 0;
  #stopWaiting: Cancel | undefined;

  constructor(means: BatchMeans) {
    this.#means = means;
  }

  add(order: Order, purpose: Purpose): void {
    if (purpose === "document") this.#gather(order.items);
    else for (const batch of this.#batchesOf(order.items)) void sendBatch(batch, purpose, this.#means);
  }

  #gather(items: Item[]): void {
    const batches = this.#batchesOf([...this.#gathered, ...items]);
    const mayGrow = this.#batchesOut > 0 && (batches.at(-1)?.length ?? 0) < this.#means.embedder.limits.texts;

    this.#gathered = (mayGrow && batches.pop()) || [];
    for (const batch of batches) void this.#send(batch);

    if (this.#gathered.length > 0) this.#stopWaiting ??= this.#means.clock.after(LONGEST_WAIT, () => this.#flush());
  }

  #flush(): void {
    this.#stopWaiting?.();
    this.#stopWaiting = undefined;

    for (const batch of this.#batchesOf(this.#gathered.splice(0))) void this.#send(batch);
  }

  async #send(batch: Item[]): Promise<void> {
    this.#batchesOut++;
    await sendBatch(batch, "document", this.#means);
    if (--this.#batchesOut === 0) this.#flush();
  }

  #batchesOf(items: Item[]): Item[][] {
    const { embedder, tokensPerMinute = Number.POSITIVE_INFINITY } = this.#means;
    return within({ ...embedder.limits, tokens: Math.min(embedder.limits.tokens, tokensPerMinute) }, wanted(items));
  }
}

/** A text that is over the limit goes alone. */
function within(limits: Embedder["limits"], items: Item[]): Item[][] {
  const batches: Item[][] = [];
  let tokens = 0;

  for (const item of items) {
    const [last, size] = [batches.at(-1), cautiousTokens(item.text)];
    const fits = last && last.length < limits.texts && tokens + size <= limits.tokens;

    if (fits) last.push(item);
    else batches.push([item]);
    tokens = fits ? tokens + size : size;
  }
  return batches;
}
