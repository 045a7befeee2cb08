// How asking a model, and its reply, change what an agent remembers.

import { callsOf, type Reply, type ToolResult } from "../../../events/model.ts";
import { delayedCalls } from "../../calls/delay.ts";
import { Table } from "../../table.ts";
import type { On, Update } from "../context.ts";
import { append, entriesOf, rewritten } from "../transcript.ts";

const MOST_HIDDEN = 32_000;

export function beginTurn({ event: { data } }: On<"agent.turn.started">): Update {
  const blank = { reply: undefined, requested: new Map(), results: Table.empty<ToolResult>() };
  return { ...blank, ...data, isTurnOpen: true, tries: 0, isFunded: false };
}

export function tryAgain({ context, event }: On<"agent.retry.started" | "agent.compaction.started">): Update {
  return { ...event.data, tries: context.tries + 1, isFunded: false };
}

export function backOff({ context, event }: On<"agent.retry.scheduled">): Update {
  return { tries: context.tries + 1, retryAt: event.data.until };
}

/** A smaller window cuts results into other pages, which rewrites the conversation. */
export function noteSetback({ context, event: { data } }: On<"agent.model.failed">): Update {
  const { model, error, until, window } = data;

  // Being told of a cooldown is no new failure.
  const count = (context.setbacks[model]?.count ?? 0) + (error.code === "cooling" ? 0 : 1);
  const setbacks = { ...context.setbacks, [model]: { error, until, count } };
  if (window === undefined) return { setbacks };

  const transcript = rewritten(entriesOf(context.transcript));
  return { setbacks, windows: { ...context.windows, [model]: window }, transcript, counted: undefined };
}

/** What it knew of its models no longer holds, and signed thinking is bound to the old instructions. */
export function recast({ context, event: { data } }: On<"agent.recast">): Update {
  return { ...data, setbacks: {}, transcript: rewritten(entriesOf(context.transcript)), counted: undefined };
}

export function noteTruncation({ context, event }: On<"agent.input.truncated">): Update {
  return { truncating: [...context.truncating, event.data.model] };
}

export function compact({ context, event: { data } }: On<"agent.compacted">): Update {
  const kept = entriesOf(context.transcript).filter((_entry, index) => index === 0 || index > context.drops);
  const tokens = context.tokens + data.usage.input + data.usage.output;

  return { transcript: rewritten(kept), notes: data.notes, counted: undefined, tokens };
}

export function pause({ event }: On<"agent.budget.reached">): Update {
  return { pausedAt: event.at };
}

export function fund({ context: { pausedAt, waited }, event }: On<"agent.funded">): Update {
  return { isFunded: true, waited: waited + (pausedAt === undefined ? 0 : event.at - pausedAt) };
}

export function goOn(): Update {
  return { isFunded: false, pausedAt: undefined };
}

/** The model is not at fault, so it is asked the same again, when there is money for all of its answer. */
export function isCutByBudget({ stop, isRationed }: Reply): boolean {
  return stop === "truncated" && isRationed === true;
}

export function insist({ context, event: { data } }: On<"agent.replied">): Update {
  return { insists: true, tokens: context.tokens + data.usage.input + data.usage.output };
}

/** Of a reply that was cut or refused, only the text is kept: its calls must never run, or be owed a result. */
export function keepReply({ context, event: { data: reply, at } }: On<"agent.replied">): Update {
  const { model, usage } = reply;
  const parts = reply.stop === "complete" ? reply.parts : reply.parts.filter((part) => part.type === "text");
  const lasting = Object.entries(context.setbacks).filter(([, { until = 0 }]) => until > at);

  return {
    reply,
    requested: new Map(callsOf(parts).map((call, index) => [`${context.turn}.${index + 1}`, call])),
    transcript: append(context.transcript, { role: "assistant", model, parts }, context.turn, hiddenIn(reply)),
    isTurnOpen: false,
    replies: context.replies + 1,
    tokens: context.tokens + usage.input + usage.output,
    counted: usage.input > 0 ? { model, input: usage.input, output: usage.output } : undefined,
    setbacks: Object.fromEntries(lasting.map(([name, setback]) => [name, { ...setback, count: 0 }])),
    insists: false,
  };
}

/** A reply from the cache has no count of its own. */
function hiddenIn({ parts, usage }: Reply): number {
  return parts.some(({ signature }) => signature) ? usage.output || MOST_HIDDEN : 0;
}

export function delay({ context, event: { data } }: On<"fork.delayed">): Update {
  const { startedAt, pausedAt, waiting, calls } = context;

  return {
    startedAt: startedAt + data.milliseconds,
    pausedAt: pausedAt === undefined ? undefined : pausedAt + data.milliseconds,
    waiting: { ...waiting, since: waiting.since + data.milliseconds },
    calls: delayedCalls(calls, data.milliseconds),
  };
}
