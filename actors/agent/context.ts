// What an agent remembers, and how each event changes it. The chart is in machine.ts.
import type { agentEvents } from "../../events/agent.ts";
import type { AgentDefinition } from "../../events/definitions.ts";
import type { Failure } from "../../events/failure.ts";
import { canonical } from "../../events/json.ts";
import { type CallPart, callsOf, type Reply, type ToolResult } from "../../events/model.ts";
import type { Deed, Policy } from "../../events/run.ts";
import type { EventOf } from "../../events/schemas.ts";
import { Table } from "../table.ts";
import { foldCall, newCall, type ToolCall, type ToolCallEvent } from "../tool-calls/state.ts";
import { append, entriesOf, rewritten, type Transcript } from "./transcript.ts";

/** A model that has failed. Without `until`, it is not asked again in this turn. */
export interface Setback {
  error: Failure;
  until?: number;
  /** How often, in this turn. */
  count: number;
}

export interface AgentContext {
  definition: AgentDefinition;
  policy: Policy;
  task?: string;
  transcript: Transcript;
  /** They stand for the messages that have been dropped from it. */
  notes?: string;
  turn: number;
  /** The turn has begun, and has no reply yet. */
  isTurnOpen: boolean;
  replies: number;
  /** Read and written, in all. */
  tokens: number;
  /** What the model that last replied counted, unless the conversation has been rewritten since. */
  counted?: { model: string; input: number; output: number };
  /** This turn's reply, the calls that it asks for by id, those that are open, and the results of the rest. */
  reply?: Reply;
  requested: ReadonlyMap<string, CallPart>;
  calls: Table<ToolCall>;
  results: Table<ToolResult>;
  /** Its calls that have changed something, by id. */
  deeds: Table<Deed>;
  /** The model that is being asked, or last was, and how many more calls there have been since the turn began. */
  model: string;
  tries: number;
  retryAt: number;
  /** How many messages the notes that are being written will replace. */
  drops: number;
  /** By model. */
  setbacks: Readonly<Record<string, Setback>>;
  windows: Readonly<Record<string, number>>;
  /** The models that have been seen to drop some of their input. */
  truncating: readonly string[];
  /** Its next reply may not be rationed. */
  insists: boolean;
  /** Its cap has been changed since it last asked for a reply. */
  isFunded: boolean;
  /** How many replies in a row had to be sent back. */
  corrections: number;
  /** The time limit counts from `startedAt`, which moves on by each wait for a person. */
  startedAt: number;
  waiting: { requests: number; since: number };
  /** When it reached a cap. */
  pausedAt?: number;
}

type On<Type> = { context: AgentContext; event: Extract<EventOf<typeof agentEvents>, { type: Type }> };
type Update = Partial<AgentContext>;

const MOST_HIDDEN = 32_000;

export const UNSTARTED: AgentContext = {
  definition: { name: "", instructions: "", models: [], tools: [], limits: { turns: 0 } },
  policy: { allow: [] },
  transcript: undefined,
  turn: 0,
  isTurnOpen: false,
  replies: 0,
  tokens: 0,
  requested: new Map(),
  calls: Table.empty(),
  results: Table.empty(),
  deeds: Table.empty(),
  model: "",
  tries: 0,
  retryAt: 0,
  drops: 0,
  setbacks: {},
  windows: {},
  truncating: [],
  insists: false,
  isFunded: false,
  corrections: 0,
  startedAt: 0,
  waiting: { requests: 0, since: 0 },
};

export function start({ event }: On<"agent.started">): Update {
  return { definition: event.data.definition, policy: event.data.policy, startedAt: event.at };
}

export function hear({ context, event: { data } }: On<"agent.message.received">): Update {
  return {
    task: context.task ?? data.text,
    transcript: append(context.transcript, { role: "user", text: data.text, images: data.images }, context.turn),
    corrections: data.from === "troupe" ? context.corrections + 1 : 0,
  };
}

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

export function fund({ context: { pausedAt, startedAt }, event }: On<"agent.funded">): Update {
  return { isFunded: true, startedAt: startedAt + (pausedAt === undefined ? 0 : event.at - pausedAt) };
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

export function openCall({ context, event: { data } }: On<"agent.tool.requested">): Update {
  const tool = context.definition.tools.find(({ name }) => name === data.tool);
  if (!tool) throw new Error(`there is no tool "${data.tool}"`);

  const isSame = (earlier: Deed): boolean => canonical(earlier) === canonical(deedOf(context, data.call));
  const isRepeat = tool.repeat === "never" && context.policy.deeds?.some(isSame);
  return { calls: context.calls.set(data.call, newCall(tool, isRepeat)) };
}

/** The results join the transcript together, in the order of their calls, when the last one is in. */
export function closeCall({ context, event: { data } }: On<"agent.tool.completed" | "agent.tool.failed">): Update {
  const result =
    "error" in data ? { output: data.error.message, failed: true } : { output: data.output, failed: false };
  const results = context.results.set(data.call, result);
  const calls = context.calls.set(data.call, undefined);

  // A result that could not be kept still came from a call that ran.
  const hasActed =
    context.calls.get(data.call)?.tool.readOnly === false && (!("error" in data) || data.error.code === "output");
  const deeds = hasActed ? context.deeds.set(data.call, deedOf(context, data.call)) : context.deeds;
  if (results.size < context.requested.size) return { calls, results, deeds };

  const inOrder = [...context.requested.keys()].map((call) => results.get(call) as ToolResult);
  const transcript = append(context.transcript, { role: "tool", results: inOrder }, context.turn);
  return { calls, results, deeds, transcript, corrections: 0 };
}

export function followCall({ context, event }: On<ToolCallEvent["type"]>): Update {
  const calls = foldCall(context.calls, event);
  if (!("request" in event.data)) return { calls };

  const { requests, since } = context.waiting;
  const isAsking = event.type === "approval.requested" || event.type === "outcome.unknown";

  return {
    calls,
    startedAt: context.startedAt + (requests > 0 ? event.at - since : 0),
    waiting: { requests: requests + (isAsking ? 1 : -1), since: event.at },
  };
}

function deedOf({ requested }: AgentContext, call: string): Deed {
  const { tool, input } = requested.get(call) as CallPart;
  return { tool, input };
}
