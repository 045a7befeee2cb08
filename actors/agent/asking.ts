// From "the model has something to answer" to its reply: limits, routing, compaction, and what can go wrong.
import type { Outcome } from "../../commands/letter.ts";
import type { ModelAnswer } from "../../commands/model.ts";
import type { AgentEvent } from "../../events/agent.ts";
import { formatDuration } from "../../events/duration.ts";
import type { Failure } from "../../events/failure.ts";
import { type Reply, textOf } from "../../events/model.ts";
import type { Moment } from "../effects.ts";
import { dropsFor, notesFrom } from "./compaction.ts";
import type { AgentContext } from "./context.ts";
import { fail } from "./ending.ts";
import { timeLimit, tokenLimit, turnLimit } from "./limits.ts";
import type { AgentState } from "./machine.ts";
import { factsOf, MOST_BYTES_PER_TOKEN, sized } from "./request.ts";
import { isCooldown, route, setbackFrom } from "./routing.ts";

/** Below this many bytes, a count says too little. */
const SHORT_PROMPT = 4000;

export function nextCall(agent: AgentContext, now: number): AgentEvent {
  const next = route(agent, now);
  const startsAt = next.type === "sleep" ? next.until : now;

  const limit = turnLimit(agent) ?? tokenLimit(agent) ?? timeLimit(agent, startsAt);
  const cause =
    limit && next.type === "sleep"
      ? `No model can be asked for ${formatDuration(startsAt - now)}. ${next.error.message} `
      : "";
  if (limit) return fail(agent, { ...limit, message: cause + limit.message });

  if (next.type === "ask") return callTo(agent, next.model);
  if (next.type === "fail" || agent.definition.isDispensable) return fail(agent, next.error);

  return {
    type: "agent.retry.scheduled",
    data: { error: next.error, until: next.until, isCooldown: isCooldown(next.error) },
  };
}

export function onAnswered(outcome: Outcome, state: AgentState, moment: Moment): AgentEvent[] {
  const { context: agent } = state;
  const isForNotes = state.value === "compacting";

  if (outcome.status === "unknown") return [];
  if (outcome.status === "failed") return [onFailure(agent, outcome.error, isForNotes, moment)];

  const answer = outcome.value as ModelAnswer;
  if (!("shortfall" in answer)) return paidFor(agent, outcome, isForNotes);

  if (agent.definition.isDispensable)
    return [fail(agent, { code: "budget", message: "The run's cap has been reached." })];
  return [{ type: "agent.budget.reached", data: answer.shortfall }];
}

/** The record of a reply, if the call gave one. */
export function paidFor(agent: AgentContext, outcome: Outcome, isForNotes: boolean): AgentEvent[] {
  const answer = outcome.status === "done" ? (outcome.value as ModelAnswer) : undefined;
  if (!answer || "shortfall" in answer) return [];

  return isForNotes
    ? [compacted(agent, answer)]
    : [...truncation(agent, answer), { type: "agent.replied", data: answer }];
}

function callTo(agent: AgentContext, model: string): AgentEvent {
  const { window } = factsOf(agent, model);

  if (window !== undefined) {
    const size = sized(agent, model);
    const drops = dropsFor(agent, model, size);
    if (drops > 0) return { type: "agent.compaction.started", data: { model, drops } };

    // A local server would drop the start of it without a word.
    if (size.bytes / MOST_BYTES_PER_TOKEN > window) {
      return { type: "agent.model.failed", data: { model, error: tooLarge(model, size.tokens.likely, window) } };
    }
  }

  if (agent.isTurnOpen) return { type: "agent.retry.started", data: { model } };
  return { type: "agent.turn.started", data: { turn: agent.turn + 1, model } };
}

function tooLarge(model: string, tokens: number, window: number): Failure {
  const cause = `The instructions, tools and task alone take about ${tokens} tokens, and the window of ${model} is ${window}.`;
  return { code: "overflow", message: `${cause} Shorten them, or use a model with a larger window.` };
}

function onFailure(agent: AgentContext, error: Failure, isForNotes: boolean, moment: Moment): AgentEvent {
  if (isForNotes && error.code === "bad_request") return compacted(agent, undefined);
  return setbackFrom(agent, error, moment) ?? fail(agent, error);
}

function compacted(agent: AgentContext, reply: Reply | undefined): AgentEvent {
  const { parts = [], stop, usage = { input: 0, output: 0 }, cost = 0 } = reply ?? {};
  return {
    type: "agent.compacted",
    data: { model: agent.model, notes: notesFrom(agent, stop === "refused" ? "" : textOf(parts)), usage, cost },
  };
}

/** A server that drops the start of a long prompt gives itself away only by its count. Paid services refuse instead. */
function truncation(agent: AgentContext, { model, usage }: Reply): AgentEvent[] {
  if (factsOf(agent, model).price?.length || usage.input === 0 || agent.truncating.includes(model)) return [];

  const { bytes, tokens } = sized(agent, model);
  const hasShrunk = agent.counted?.model === model && usage.input < agent.counted.input * 0.9;
  if (bytes < SHORT_PROMPT || !(hasShrunk || usage.input < bytes / MOST_BYTES_PER_TOKEN)) return [];

  return [{ type: "agent.input.truncated", data: { model, sent: tokens.likely, read: usage.input } }];
}
