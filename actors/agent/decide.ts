import type { AgentCommand } from "../../commands/agent.ts";
import { suggest } from "../../commands/suggestion.ts";
import type { AgentEvent } from "../../events/agent.ts";
import type { AgentDefinition } from "../../events/definitions.ts";
import type { Failure } from "../../events/failure.ts";
import { type CallPart, type Reply, textOf } from "../../events/model.ts";
import type { Policy } from "../../events/run.ts";
import type { Refusal } from "../define.ts";
import type { Moment } from "../effects.ts";
import { cancel, restart } from "../runs/lifecycle.ts";
import { onAnswer, withdrawApprovals } from "../tool-calls/decide.ts";
import type { Caller } from "../tool-calls/state.ts";
import { admissionIn, readAnswer } from "./answer.ts";
import { nextCall } from "./asking.ts";
import type { AgentContext } from "./context.ts";
import { fail, timeLimit } from "./limits.ts";
import type { AgentState } from "./machine.ts";
import { pageSize, READ_RESULT, readResult } from "./paging.ts";
import { resultsRoom } from "./request.ts";

const MOST_CORRECTIONS = 2;
const MOST_CALLS = 100;

export function decide(state: AgentState, command: AgentCommand, { path }: Moment): AgentEvent[] | Refusal {
  switch (command.type) {
    case "agent.launch": {
      const { task, images, isInline, ...started } = command.data;
      const { definition } = state.context;

      if (state.value !== "idle") {
        const asked = ({ instructions, output }: AgentDefinition): unknown =>
          isInline ? { instructions, output } : null;
        const recorded = [definition.name, state.context.task, asked(definition)];
        return restart(state, recorded, [started.agent, task, asked(started.definition)]);
      }

      return [
        { type: "agent.started", data: { ...started, policy: withOwnCap(started.policy, started.definition, path) } },
        { type: "agent.message.received", data: { text: task, images, from: "user" } },
      ];
    }

    case "agent.fund":
      return state.status === "done" || state.value === "cancelling" ? [] : [{ type: "agent.funded", data: {} }];

    case "run.cancel":
      return cancel(state);

    default:
      return onAnswer(callerOf(state), command, state.value === "cancelling");
  }
}

export function proceed(state: AgentState, { now }: Moment): AgentEvent[] {
  const { context } = state;

  if (state.value === "ready") return [nextCall(context, now)];
  if (state.value === "reading" && context.reply) return read(context, context.reply, now);

  if (state.value === "cancelling") {
    return context.calls.size > 0 ? withdrawApprovals(callerOf(state)) : [{ type: "agent.cancelled", data: {} }];
  }

  return [];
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

/** A cap that came with the start replaces the agent's own. */
function withOwnCap(policy: Policy, { limits: { cost } }: AgentDefinition, account: string): Policy {
  const { caps = [] } = policy;
  if (cost === undefined || caps.some((cap) => cap.account === account)) return policy;
  return { ...policy, caps: [...caps, { account, cap: cost }] };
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
    return [...agent.requested].map(([call, part], index) =>
      startCall(agent, call, part, limit ?? callFlaw(agent, part, index)),
    );
  }

  return answer(agent, textOf(reply.parts));
}

function startCall(
  agent: AgentContext,
  call: string,
  { tool, input }: CallPart,
  flaw: Failure | undefined,
): AgentEvent {
  if (flaw) return { type: "agent.tool.failed", data: { call, tool, error: flaw } };
  if (agent.definition.tools.some(({ name }) => name === tool))
    return { type: "agent.tool.requested", data: { call, tool } };

  const reading = readResult(agent.transcript, input, pageSize(resultsRoom(agent, agent.model), agent.requested.size));
  if ("page" in reading) return { type: "agent.tool.completed", data: { call, tool, output: reading.page } };
  return { type: "agent.tool.failed", data: { call, tool, error: { code: "invalid", message: reading.flaw } } };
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
  if (!names.includes(tool) && tool !== READ_RESULT.name) {
    return { code: "unknown_tool", message: `There is no tool "${tool}".${suggest(tool, names)}` };
  }
  if (malformed !== undefined) {
    return { code: "invalid", message: "The arguments were not a JSON object. Call it again." };
  }
}
