// How the calls in a reply, to tools and to sub-agents, change what an agent remembers.
import { SHELL } from "../../../commands/tool.ts";
import { type CallEvent, requestsOpenedBy } from "../../../events/call.ts";
import { hash } from "../../../events/hash.ts";
import { canonical } from "../../../events/json.ts";
import type { CallPart, ToolResult } from "../../../events/model.ts";
import { deedOf, hasRun, isDeed, repeatOf } from "../../calls/deeds.ts";
import { edited, foldCall, newCall } from "../../calls/state.ts";
import { isRefusal } from "../../runs/setbacks.ts";
import type { AgentContext, Delegate, On, Update } from "../context.ts";
import { delegateOf } from "../delegation.ts";
import { noteInstallation } from "../installing.ts";
import { timeTaken } from "../limits.ts";
import { append } from "../transcript.ts";

/** A loop of up to this many turns is noticed. */
const TURNS_COMPARED = 8;

type Closing = On<"agent.tool.completed" | "agent.tool.failed">;

export function openCall({ context, event: { data } }: On<"agent.tool.requested">): Update {
  const { definition, policy, unfinishedDeeds, requested } = context;
  const tool = definition.tools.find(({ name }) => name === data.tool);
  if (!tool) throw new Error(`there is no tool "${data.tool}"`);

  const input = (): CallPart["input"] => (requested.get(data.call) as CallPart).input;
  const repeat = repeatOf(policy.deeds, tool, input) ?? repeatOf(unfinishedDeeds, tool, input);

  // A command asks anyway, unless the user has allowed it, and an agent that may run the tests may do so again.
  const mustAsk = tool.name === SHELL ? undefined : repeat;
  const isOptional = definition.optional?.includes(tool.name);

  return { calls: context.calls.set(data.call, newCall(tool, { mustAsk, isOptional })) };
}

export function delegate({ context, event: { data, at } }: On<"agent.delegated">): Update {
  const child = { key: `${data.agent}-${data.call}`, kind: "agent", definition: delegateOf(context, data.agent, at) };
  return { delegates: context.delegates.set(data.call, child) };
}

export function refer({ context, event: { data, at } }: On<"diagnosis.requested">): Update {
  const { delegates, diagnoses } = context;
  const { key, definition: tried } = delegates.get(data.call) as Delegate;
  const settled = settleUp(context, data, at);
  const definition = delegateOf({ ...context, ...settled }, tried.name, at);

  return {
    ...settled,
    delegates: delegates.update(data.call, { key: `${key}~diagnosis`, kind: "diagnosis", definition, trouble: data }),
    diagnoses: diagnoses + 1,
  };
}

/** The results join the transcript together, in the order of their calls, when the last one is in. */
export function closeCall(closing: Closing): Update {
  const { context, event } = closing;
  const { call } = event.data;
  const results = context.results.set(call, resultOf(closing));

  const closed: Update = {
    ...(context.delegates.get(call) ? delegateEnded(closing) : toolEnded(closing)),
    ...("error" in event.data ? {} : noteInstallation(context, event.data.tool, event.data.output)),
    results,
    refusal: "error" in event.data && isRefusal(event.data.error) ? event.data.error : context.refusal,
    calls: context.calls.set(call, undefined),
    delegates: context.delegates.set(call, undefined),
  };
  if (results.size < context.requested.size) return closed;

  const inOrder = [...context.requested.keys()].map((id) => results.get(id) as ToolResult);
  const transcript = append(context.transcript, { role: "tool", results: inOrder }, context.turn);
  return { ...closed, ...repetition(context, inOrder), transcript, corrections: 0 };
}

export function followCall({ context, event: given }: On<string>): Update {
  const event = given as CallEvent & { at: number };
  const calls = foldCall(context.calls, event);
  const change = requestsOpenedBy(event);
  if (change === 0) return { calls };

  const { requests, since } = context.waiting;
  return {
    calls,
    waited: context.waited + (requests > 0 ? event.at - since : 0),
    waiting: { requests: requests + change, since: event.at },
  };
}

/** The model must not believe that a call ran as it wrote it, if a person changed it. */
function resultOf({ context, event: { data } }: Closing): ToolResult {
  const { edit } = context.calls.get(data.call) ?? {};
  const failed = "error" in data;
  const result = failed ? data.error.message : data.output;

  return { output: edit ? { arguments_changed_by_a_person: edit, result } : result, failed };
}

function toolEnded({ context, event: { data } }: Closing): Update {
  const { tool, edit } = context.calls.get(data.call) ?? {};
  if (!isDeed(tool) || !hasRun("error" in data ? data.error : undefined)) return {};

  const input = edited((context.requested.get(data.call) as CallPart).input, edit);
  return { deeds: context.deeds.set(data.call, [deedOf(tool.name, input)]) };
}

function delegateEnded({ context, event: { data, at } }: Closing): Update {
  const failures = "error" in data ? failuresOf(context, data.tool) + 1 : 0;
  return { ...settleUp(context, data, at), failures: { ...context.failures, [data.tool]: failures } };
}

export function failuresOf({ failures }: AgentContext, agent: string): number {
  return Object.hasOwn(failures, agent) ? (failures[agent] ?? 0) : 0;
}

/** What a sub-agent used and did counts as its parent's. */
function settleUp(
  agent: AgentContext,
  ending: Closing["event"]["data"] | On<"diagnosis.requested">["event"]["data"],
  at: number,
): Update {
  const { tokens = 0, waited = 0, deeds = [] } = ending.trail ?? {};
  const all = [...(agent.deeds.get(ending.call) ?? []), ...deeds];

  return {
    tokens: agent.tokens + tokens,
    waited: agent.waited + Math.min(waited, timeTaken(agent, at)),
    deeds: all.length > 0 ? agent.deeds.set(ending.call, all) : agent.deeds,
    unfinishedDeeds: "error" in ending ? [...agent.unfinishedDeeds, ...deeds] : agent.unfinishedDeeds,
  };
}

/** Only equal calls with equal results are a repeat. */
function repetition({ requested, recent, repeats, isWarned }: AgentContext, results: ToolResult[]): Update {
  const print = hash(canonical([[...requested.values()].map(({ tool, input }) => [tool, input]), results]));
  const isRepeat = recent.includes(print);

  return {
    recent: [...recent, print].slice(-TURNS_COMPARED),
    repeats: isRepeat ? repeats + 1 : 0,
    isWarned: isWarned && isRepeat,
  };
}
