// One batch: wait for a turn, ask the breaker, send, and hand each order its share.
import { type Failure, messageOf } from "../../events/failure.ts";
import type { Capabilities } from "../../events/model.ts";
import type { EmbeddingModel } from "../../events/passage.ts";
import type { EmbeddingBatch, ModelFailure } from "../../infra/models/port.ts";
import type { BookParts } from "./books.ts";
import { Breaker, cooling } from "./breaker.ts";
import { type Item, ordersIn, wanted } from "./embedding-order.ts";
import { type Made, type RequestParts, requestVectors } from "./embedding-request.ts";
import { likelyTokens } from "./embedding-size.ts";
import { smallerBatches } from "./embedding-splitting.ts";
import type { Scheduler } from "./scheduler.ts";

/** The breaker records what a model can do in a reply. */
const NO_REPLIES: Capabilities = {
  streaming: false,
  thinking: false,
  parallelTools: false,
  structuredOutput: false,
  structuredOutputWithTools: false,
  temperature: false,
};

const NO_DIRECTION: ModelFailure = {
  code: "bad_request",
  message: "It gave a vector that is all zeros, or holds something other than finite numbers.",
};

export interface BatchMeans extends BookParts, RequestParts {
  space: EmbeddingModel;
  scheduler: Scheduler;
  tokensPerMinute: number | undefined;
  newId(): string;
  explain(error: ModelFailure): ModelFailure;
}

type Purpose = EmbeddingBatch["purpose"];

/** What is to be sent in place of a batch that was refused, and the tokens that it took from the rate limit. */
type Aftermath = { instead: Item[][]; used?: number };

/** It fills or fails every item's order, and never rejects. */
export async function sendBatch(items: Item[], purpose: Purpose, means: BatchMeans): Promise<void> {
  const { scheduler, space } = means;

  const abandoned = new AbortController();
  void Promise.all(ordersIn(items).map(({ delivery }) => delivery)).then(() => abandoned.abort());

  const priority = purpose === "query" ? "high" : "normal";
  const pass = await scheduler.enter({ root: `:${purpose}`, priority, tokens: estimate(items) }, abandoned.signal);
  if (!pass) return void failAll(items, { code: "busy", message: `Too many calls are waiting for ${space.model}.` });

  const { instead, used } = await inTurn(items, purpose, abandoned.signal, means).catch((thrown) =>
    failAll(items, { code: "bad_request", message: messageOf(thrown) }),
  );
  pass.end(used);

  await Promise.all(instead.map((batch) => sendBatch(batch, purpose, means)));
}

async function inTurn(queued: Item[], purpose: Purpose, signal: AbortSignal, means: BatchMeans): Promise<Aftermath> {
  const { space, clock, explain } = means;
  const breaker = new Breaker(space.model, means.newId(), means);

  const health = await breaker.admit();
  if (health.cooling) return failAll(queued, cooling(health.cooling, clock.now(), "cooling"));

  const items = wanted(queued);
  if (items.length === 0) return { instead: [] };

  const heard = { admittedAt: clock.now(), capabilities: NO_REPLIES };
  for (const { order } of items) order.depart();
  const made = await requestVectors({ ...space, purpose, texts: items.map(({ text }) => text) }, signal, means);

  if (made.ok) {
    if (!health.isSound) await breaker.report(heard);
    return shareOut(items, made, means);
  }

  const { isFree = false, ...error } = explain(made.error);

  // A server that cannot be reached has probably not been started, and should be tried as soon as it is.
  const isNews = error.code !== "cancelled" && !(isFree && error.code === "connection");
  const after = isNews ? await breaker.report({ ...heard, error }) : health;

  const instead = made.concernsAll ? [] : smallerBatches(items, error);
  const failure = after.cooling ? cooling({ ...after.cooling, error }, clock.now(), error.code) : error;

  if (instead.length === 0) failAll(items, failure);
  for (const { order } of items) order.charge(0, isFree);
  return { instead, used: isFree ? 0 : estimate(items) };
}

/** Each text bears the batch's tokens by its size, in whole numbers that add up. */
function shareOut(items: Item[], { vectors, tokens }: Extract<Made, { ok: true }>, { explain }: BatchMeans): Aftermath {
  const whole = estimate(items);
  const used = tokens ?? whole;
  const upTo = (size: number): number => Math.round((used * size) / whole);
  let before = 0;

  items.forEach(({ order, index, text }, at) => {
    const after = before + likelyTokens(text);
    const vector = vectors[at];

    if (vector) order.fill(index, vector);
    else order.fail(explain(NO_DIRECTION));

    order.charge(upTo(after) - upTo(before), tokens !== undefined);
    before = after;
  });
  return { instead: [], used };
}

function failAll(items: Item[], error: Failure): Aftermath {
  for (const order of ordersIn(items)) order.fail(error);
  return { instead: [] };
}

function estimate(items: Item[]): number {
  return items.reduce((sum, { text }) => sum + likelyTokens(text), 0);
}
