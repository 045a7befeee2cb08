// What an agent remembers, and how each event changes it. The chart is in machine.ts.
import type { agentEvents } from "../../events/agent.ts";
import type { AgentDefinition } from "../../events/definitions.ts";
import { canonical } from "../../events/json.ts";
import { type CallPart, callsOf, type Reply, type ToolResult } from "../../events/model.ts";
import type { Deed, Policy } from "../../events/run.ts";
import type { EventOf } from "../../events/schemas.ts";
import { Table } from "../table.ts";
import { foldCall, newCall, type ToolCall, type ToolCallEvent } from "../tool-calls/state.ts";
import { append, type Transcript } from "./transcript.ts";

export interface AgentContext {
  definition: AgentDefinition;
  policy: Policy;
  task?: string;
  transcript: Transcript;
  turn: number;
  /** This turn's reply, the calls that it asks for by id, those that are open, and the results of the rest. */
  reply?: Reply;
  requested: ReadonlyMap<string, CallPart>;
  calls: Table<ToolCall>;
  results: Table<ToolResult>;
  /** Its calls that have changed something, by id. */
  deeds: Table<Deed>;
  /** How often this turn's model call has failed, and when it is next tried. */
  retries: number;
  retryAt: number;
  /** How many replies in a row had to be sent back. */
  corrections: number;
  /** The time limit counts from `startedAt`, which moves on by each wait for a person. */
  startedAt: number;
  waiting: { requests: number; since: number };
}

type On<Type> = { context: AgentContext; event: Extract<EventOf<typeof agentEvents>, { type: Type }> };
type Update = Partial<AgentContext>;

export const UNSTARTED: AgentContext = {
  definition: { name: "", instructions: "", models: [], tools: [], limits: { turns: 0 } },
  policy: { allow: [] },
  transcript: undefined,
  turn: 0,
  requested: new Map(),
  calls: Table.empty(),
  results: Table.empty(),
  deeds: Table.empty(),
  retries: 0,
  retryAt: 0,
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
    transcript: append(context.transcript, { role: "user", text: data.text }),
    corrections: data.from === "troupe" ? context.corrections + 1 : 0,
  };
}

export function beginTurn({ event }: On<"agent.turn.started">): Update {
  return { turn: event.data.turn, reply: undefined, requested: new Map(), results: Table.empty(), retries: 0 };
}

export function backOff({ context, event }: On<"agent.retry.scheduled">): Update {
  return { retries: context.retries + 1, retryAt: event.data.until };
}

/** Of a reply that was cut or refused, only the text is kept: its calls must never run, or be owed a result. */
export function keepReply({ context, event: { data: reply } }: On<"agent.replied">): Update {
  const parts = reply.stop === "complete" ? reply.parts : reply.parts.filter((part) => part.type === "text");

  return {
    reply,
    requested: new Map(callsOf(parts).map((call, index) => [`${context.turn}.${index + 1}`, call])),
    transcript: append(context.transcript, { role: "assistant", model: reply.model, parts }),
  };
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
  const hasActed = !context.calls.get(data.call)?.tool.readOnly && (!("error" in data) || data.error.code === "output");
  const deeds = hasActed ? context.deeds.set(data.call, deedOf(context, data.call)) : context.deeds;
  if (results.size < context.requested.size) return { calls, results, deeds };

  const inOrder = [...context.requested.keys()].map((call) => results.get(call) as ToolResult);
  const transcript = append(context.transcript, { role: "tool", results: inOrder });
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
