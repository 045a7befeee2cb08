import type { AgentCommand } from "../../commands/agent.ts";
import type { Outcome } from "../../commands/letter.ts";
import { suggest } from "../../commands/suggestion.ts";
import type { AgentEvent } from "../../events/agent.ts";
import type { AgentDefinition } from "../../events/definitions.ts";
import { formatDuration } from "../../events/duration.ts";
import type { Failure } from "../../events/failure.ts";
import { type CallPart, type Reply, textOf } from "../../events/model.ts";
import type { Refusal } from "../define.ts";
import type { Moment } from "../effects.ts";
import { cancel, restart } from "../runs/lifecycle.ts";
import { onAnswer, withdrawApprovals } from "../tool-calls/decide.ts";
import type { Caller } from "../tool-calls/state.ts";
import { admissionIn, readAnswer } from "./answer.ts";
import type { AgentContext } from "./context.ts";
import type { AgentState } from "./machine.ts";

const MOST_CORRECTIONS = 2;
const MOST_CALLS = 100;
const FIRST_BACKOFF = 500;
const LONGEST_BACKOFF = 5 * 60_000;

/** A run that has done nothing yet is tried this often, and only for failures that may soon pass. */
const MOST_FIRST_RETRIES = 4;
const PASSING_FAILURES = ["rate_limit", "overload", "connection"];
const LASTING_FAILURES = ["auth", "quota"];

export function decide(state: AgentState, command: AgentCommand): AgentEvent[] | Refusal {
  switch (command.type) {
    case "agent.launch": {
      const { task, isInline, ...started } = command.data;
      const { definition } = state.context;

      if (state.value !== "idle") {
        const asked = ({ instructions, output }: AgentDefinition): unknown =>
          isInline ? { instructions, output } : null;
        const recorded = [definition.name, state.context.task, asked(definition)];
        return restart(state, recorded, [started.agent, task, asked(started.definition)]);
      }

      return [
        { type: "agent.started", data: started },
        { type: "agent.message.received", data: { text: task, from: "user" } },
      ];
    }

    case "run.cancel":
      return cancel(state);

    default:
      return onAnswer(callerOf(state), command, state.value === "cancelling");
  }
}

export function proceed(state: AgentState, { now }: Moment): AgentEvent[] {
  const { context } = state;

  if (state.value === "ready") {
    const limit = turnLimit(context) ?? timeLimit(context, now);
    return [limit ? fail(context, limit) : { type: "agent.turn.started", data: { turn: context.turn + 1 } }];
  }

  if (state.value === "reading" && context.reply) return read(context, context.reply, now);

  if (state.value === "cancelling") {
    return context.calls.size > 0 ? withdrawApprovals(callerOf(state)) : [{ type: "agent.cancelled", data: {} }];
  }

  return [];
}

export function onReply(outcome: Outcome, { context }: AgentState, { now }: Moment): AgentEvent[] {
  if (outcome.status === "unknown") return [];
  if (outcome.status === "done") return [{ type: "agent.replied", data: outcome.value as Reply }];

  const { error } = outcome;
  if (!isWorthRetrying(context, error)) return [fail(context, error)];

  const wait = Math.max(
    error.retryAfter ?? Math.min(FIRST_BACKOFF * 2 ** context.retries, LONGEST_BACKOFF),
    FIRST_BACKOFF,
  );
  const limit = timeLimit(context, now + wait);
  return [limit ? fail(context, limit) : { type: "agent.retry.scheduled", data: { error, until: now + wait } }];
}

export function callerOf({ context }: AgentState): Caller<AgentEvent> {
  const requested = (call: string): CallPart => context.requested.get(call) as CallPart;

  return {
    calls: context.calls,
    policy: context.policy,
    inputOf: (call) => requested(call).input,
    completed: (call, output) => ({ type: "agent.tool.completed", data: { call, tool: requested(call).tool, output } }),
    failed: (call, error) => ({ type: "agent.tool.failed", data: { call, tool: requested(call).tool, error } }),
  };
}

/** Work that has been paid for is never thrown away over a provider's trouble. Before any, failing fast is kinder. */
function isWorthRetrying({ turn, retries, policy }: AgentContext, { code }: Failure): boolean {
  if (turn > 1 || policy.isUnderway) return PASSING_FAILURES.includes(code) || LASTING_FAILURES.includes(code);
  return PASSING_FAILURES.includes(code) && retries < MOST_FIRST_RETRIES;
}

function read(agent: AgentContext, reply: Reply, now: number): AgentEvent[] {
  if (reply.stop === "refused") {
    return [
      fail(agent, {
        code: "refusal",
        message: `${reply.model} refused to answer: ${reply.reason ?? "no reason given"}`,
      }),
    ];
  }

  if (reply.stop === "truncated") {
    return [
      sendBack(agent, "it was cut off at the output limit, so none of it was used. Be briefer, or work in parts."),
    ];
  }

  if (agent.requested.size > 0) {
    const limit = timeLimit(agent, now);
    return [...agent.requested].map(([call, part], index) => {
      const error = limit ?? callFlaw(agent, part, index);
      const data = { call, tool: part.tool };
      return error ? { type: "agent.tool.failed", data: { ...data, error } } : { type: "agent.tool.requested", data };
    });
  }

  return answer(agent, textOf(reply.parts));
}

function answer(agent: AgentContext, text: string): AgentEvent[] {
  const admission = admissionIn(agent.definition, text);
  if (admission !== undefined) return [fail(agent, { code: "gave_up", message: admission })];

  const reading = readAnswer(agent.definition, text);
  if ("flaw" in reading) return [sendBack(agent, reading.flaw)];

  return [
    { type: "agent.message.processed", data: { turns: agent.turn } },
    { type: "agent.completed", data: { output: reading.value } },
  ];
}

function sendBack(agent: AgentContext, flaw: string): AgentEvent {
  const { definition, corrections } = agent;

  if (corrections < MOST_CORRECTIONS) {
    const text = `Your last reply could not be used: ${flaw} Reply again.`;
    return { type: "agent.message.received", data: { text, from: "troupe" } };
  }

  const cause = `The ${definition.name} agent gave no usable reply in ${corrections + 1} tries: ${flaw}`;
  return fail(agent, { code: "unreadable", message: `${cause} Reword the task, or try another model.` });
}

function callFlaw({ definition }: AgentContext, { tool, malformed }: CallPart, index: number): Failure | undefined {
  const names = definition.tools.map(({ name }) => name);

  if (index >= MOST_CALLS) return { code: "limit", message: `Make at most ${MOST_CALLS} calls in one reply.` };
  if (!names.includes(tool)) {
    return { code: "unknown_tool", message: `There is no tool "${tool}".${suggest(tool, names)}` };
  }
  if (malformed !== undefined) {
    return { code: "invalid", message: "The arguments were not a JSON object. Call it again." };
  }
}

// A limit only blocks the next start: work that has begun is paid for, and its result is kept.

function turnLimit({ definition: { name, limits }, turn }: AgentContext): Failure | undefined {
  if (turn < limits.turns) return undefined;
  return {
    code: "limit",
    message: `The ${name} agent reached its limit of ${limits.turns} turns. Raise limits.turns.`,
  };
}

function timeLimit({ definition: { name, limits }, startedAt }: AgentContext, now: number): Failure | undefined {
  if (limits.time === undefined || now - startedAt < limits.time) return undefined;

  const time = formatDuration(limits.time);
  return { code: "limit", message: `The ${name} agent reached its time limit of ${time}. Raise limits.time.` };
}

/** A step of a plan says what it had already done, so that the next plan does not do it again. */
function fail({ definition, deeds }: AgentContext, error: Failure): AgentEvent {
  const output = definition.check?.type === "report" ? deeds.entries().map(([, deed]) => deed) : undefined;
  return { type: "agent.failed", data: { error, output } };
}
