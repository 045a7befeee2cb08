// One attempt at a reply: wait for a turn, ask the breaker, reserve the money, send, and square the books.
import { CANCELLED, type Call, failed, type Outcome } from "../../commands/letter.ts";
import type { ModelCall, ModelRequest } from "../../commands/model.ts";
import type { Health } from "../../commands/provider.ts";
import { pathOf, rootOf } from "../../events/address.ts";
import type { Json } from "../../events/json.ts";
import type { Reply } from "../../events/model.ts";
import { costOf, worstCase } from "../../events/price.ts";
import { pauseAfter, sleep } from "../../infra/clock/port.ts";
import type { Generation, ModelClient, ModelFailure } from "../../infra/models/port.ts";
import { digest } from "../kernel/codec.ts";
import { isPaid, reserveReply } from "./allowance.ts";
import { ASK_EVERY, type BookParts, Books } from "./books.ts";
import { Breaker, cooling } from "./breaker.ts";
import type { Scheduler } from "./scheduler.ts";
import { type StreamParts, streamReply } from "./stream.ts";

export interface Means extends StreamParts, BookParts {
  client: ModelClient;
  scheduler: Scheduler;
  /** Adds the way out to a failure's message. */
  explain(error: ModelFailure): ModelFailure;
}

export async function generate(call: Call<ModelCall>, signal: AbortSignal, means: Means): Promise<Outcome> {
  const { request, tokens, priority } = call.input;
  const { scheduler, clock } = means;

  const agent = pathOf(call.stream);
  const attempt = `${agent}#${call.effect}@${call.attempt}`;
  const books = new Books({ stream: call.stream, agent, call: attempt }, means);
  const breaker = new Breaker(request.model, call.stream + attempt, means);

  // The turn comes first, so that no money is held, and lost in a crash, by a call that is only in line.
  for (let asked = 0; ; asked++) {
    const pass = await scheduler.enter({ root: rootOf(call.stream), priority, tokens: tokens.likely }, signal);
    if (!pass) return signal.aborted ? CANCELLED : failed("busy", `Too many calls are waiting for ${request.model}.`);

    let used: number | undefined;
    try {
      const health = await breaker.admit();
      if (health.cooling) return { status: "failed", error: cooling(health.cooling, clock.now(), "cooling") };

      const allowance = await reserveReply(call.input, books);
      if (allowance && "shortfall" in allowance) return { status: "done", value: allowance };

      if (allowance) {
        const { outcome, usage } = await send(call, allowance.maxTokens, { signal, books, breaker, health }, means);
        used = usage;
        return outcome;
      }
    } finally {
      pass.end(used);
    }
    await sleep(clock, pauseAfter(asked, ASK_EVERY), signal);
  }
}

async function send(
  call: Call<ModelCall>,
  maxTokens: number | undefined,
  { signal, books, breaker, health }: { signal: AbortSignal; books: Books; breaker: Breaker; health: Health },
  means: Means,
): Promise<{ outcome: Outcome; usage: number }> {
  const { client, clock, explain } = means;
  const { request, tokens, isUnderway } = call.input;
  const heard = { admittedAt: clock.now(), capabilities: client.capabilities };

  const input = { request: asSent(call, maxTokens), tokens };
  const generation = await streamReply(client, { ...call, input }, signal, means);
  if (isPaid(call.input)) await books.settle(chargeFor(generation, call.input, maxTokens));

  if (generation.ok) {
    if (!health.isSound) await breaker.report(heard);

    const { usage } = generation.reply;
    const reply = replyOf(generation.reply, call.input, maxTokens !== request.maxTokens);
    return { outcome: { status: "done", value: reply as Json }, usage: usage.input + usage.output || tokens.likely };
  }

  const { isFree, ...error } = explain(generation.error);

  // A server that a new run cannot reach has probably not been started, and should be tried as soon as it is.
  const isNews = error.code !== "cancelled" && (isUnderway || !isFree || error.code !== "connection");
  const { cooling: cooldown } = isNews ? await breaker.report({ ...heard, error }) : health;

  const failure = cooldown ? cooling({ ...cooldown, error }, clock.now(), error.code) : error;
  return { outcome: { status: "failed", error: failure }, usage: isFree ? 0 : tokens.likely };
}

/** Caching a prompt costs extra, and pays only if there will be another turn. */
function asSent({ stream, input: { request } }: Call<ModelCall>, maxTokens: number | undefined): ModelRequest {
  return { ...request, maxTokens, conversation: request.tools.length > 0 ? digest(stream, 22) : undefined };
}

/** Undefined if nobody knows: the service may bill a reply that was cut off, and some report no usage. */
function chargeFor(generation: Generation, { price, tokens }: ModelCall, maxTokens = 0): number | undefined {
  if (generation.ok) return generation.reply.usage.input > 0 ? costOf(price ?? [], generation.reply.usage) : undefined;
  if (generation.error.isFree) return 0;
  if (generation.mostWritten === undefined) return undefined;

  const { reading, eachWritten } = worstCase(price ?? [], tokens.most);
  return reading + eachWritten * Math.min(generation.mostWritten, maxTokens);
}

function replyOf(reply: Omit<Reply, "model" | "cost">, { request, price }: ModelCall, isRationed: boolean): Reply {
  const isKnown = price !== null && (price.length === 0 || reply.usage.input > 0);
  return {
    ...reply,
    model: request.model,
    cost: isKnown ? costOf(price, reply.usage) : null,
    ...(isRationed && { isRationed }),
  };
}
