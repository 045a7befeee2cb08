// One caller's request for vectors: reserve the money, have its texts batched, and square the books.
import type { Embedded, EmbeddingRequest } from "../../commands/embedding.ts";
import { CANCELLED, failed, type Outcome } from "../../commands/letter.ts";
import { pathOf } from "../../events/address.ts";
import type { Cap, Shortfall } from "../../events/budget.ts";
import type { ModelFacts } from "../../events/definitions.ts";
import { costOf, worstCase } from "../../events/price.ts";
import { type Clock, isRecent, pauseAfter, sleep } from "../../infra/clock/port.ts";
import { ASK_EVERY, type BookParts, Books } from "./books.ts";
import type { Batcher } from "./embedding-batcher.ts";
import { type Delivery, Order } from "./embedding-order.ts";
import { cutTo, mostTokens } from "./embedding-size.ts";
import { pack } from "./vectors.ts";

/** For money that other calls in flight are holding. */
const LONGEST_WAIT = 60_000;

export interface EmbedMeans extends BookParts {
  batcher: Batcher;
  facts: ModelFacts;
}

export async function embed(given: EmbeddingRequest, shared: AbortSignal, means: EmbedMeans): Promise<Outcome> {
  const { price, window = Number.POSITIVE_INFINITY } = means.facts;
  const request = { ...given, texts: given.texts.map((text) => cutTo(window, text)) };
  const { payer, texts } = request;

  // Many callers may have one signal, and Node warns of more than ten listeners.
  const signal = AbortSignal.any([shared]);

  if (!price?.length || !payer?.caps.length) return outcomeOf(await deliver(request, signal, means), means.facts);

  const call = `${pathOf(payer.stream)}#${payer.call}`;
  const books = new Books({ stream: payer.stream, agent: call, call }, means);
  const tokens = texts.reduce((sum, text) => sum + mostTokens(text), 0);

  const refusal = await reserve(books, payer.caps, worstCase(price, tokens).reading, signal, means.clock);
  if (refusal) return refusal;

  const delivery = await deliver(request, signal, means);
  await books.settle(delivery.isUncounted ? undefined : costOf(price, { input: delivery.tokens, output: 0 }));
  return outcomeOf(delivery, means.facts);
}

/** Gives nothing once the money is reserved. */
async function reserve(
  books: Books,
  caps: Cap[],
  amount: number,
  signal: AbortSignal,
  clock: Clock,
): Promise<Outcome | undefined> {
  const began = clock.now();

  for (let asked = 0; !signal.aborted; asked++) {
    const grant = await books.reserve({ caps, most: amount, fair: amount, least: amount, givesUp: true });

    if (grant) return "shortfall" in grant ? overCap(grant.shortfall) : undefined;
    if (!isRecent(began, clock.now(), LONGEST_WAIT))
      return failed("busy", "No money could be reserved: other calls are holding it.");
    await sleep(clock, pauseAfter(asked, ASK_EVERY), signal);
  }
  return CANCELLED;
}

function overCap({ cap, counted, needs }: Shortfall): Outcome {
  const dollars = (amount: number): string => `$${Number(amount.toFixed(8))}`;
  const sums = `${dollars(counted)} is counted against it, and they may cost ${dollars(needs)}`;

  return failed("budget", `The cap of ${dollars(cap)} leaves too little for embeddings: ${sums}. Raise the cap.`);
}

async function deliver(
  { texts, purpose }: EmbeddingRequest,
  signal: AbortSignal,
  { batcher }: EmbedMeans,
): Promise<Delivery> {
  if (texts.length === 0) return { vectors: [], tokens: 0, isUncounted: false };

  const order = new Order(texts);
  const cancel = (): void => order.cancel();

  if (signal.aborted) cancel();
  signal.addEventListener("abort", cancel);
  batcher.add(order, purpose);

  return order.delivery.finally(() => signal.removeEventListener("abort", cancel));
}

function outcomeOf({ vectors, tokens, error }: Delivery, { price }: ModelFacts): Outcome {
  if (error) return { status: "failed", error };

  const cost = price && costOf(price, { input: tokens, output: 0 });
  return { status: "done", value: { vectors: pack(vectors), tokens, cost } satisfies Embedded };
}
