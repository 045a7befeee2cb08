import type { AgentCommand } from "../../commands/agent.ts";
import type { AgentEvent } from "../../events/agent.ts";
import type { AgentDefinition } from "../../events/definitions.ts";
import { type CallPart, textOf } from "../../events/model.ts";
import type { Policy } from "../../events/run.ts";
import { onAnswer, withdrawRequests } from "../calls/answers.ts";
import type { Caller } from "../calls/state.ts";
import { type Refusal, refuse } from "../define.ts";
import type { Moment } from "../effects.ts";
import { cancel, restart } from "../runs/lifecycle.ts";
import { queue } from "../runs/messages.ts";
import { isDown } from "../runs/setbacks.ts";
import { nextCall } from "./asking.ts";
import type { AgentContext } from "./context.ts";
import { complete, fail, stopped } from "./ending.ts";
import type { AgentState } from "./machine.ts";
import { read } from "./reading.ts";
import { recast } from "./recast.ts";

type Launch = Extract<AgentCommand, { type: "agent.launch" }>["data"];

export function decide(state: AgentState, command: AgentCommand, moment: Moment): AgentEvent[] | Refusal {
  const { context, value } = state;

  if (value === "restoring" && command.type !== "agent.launch") {
    return command.type === "run.say" ? refuse("That run is ending.") : [];
  }

  switch (command.type) {
    case "agent.launch":
      return value === "idle" ? launch(context, command.data, moment) : relaunch(state, command.data);

    case "agent.fund":
      return state.status === "done" || value === "cancelling" ? [] : [{ type: "agent.funded", data: {} }];

    case "run.delay":
      return [{ type: "fork.delayed", data: command.data }];

    case "agent.recast":
      return [{ type: "agent.recast", data: { definition: recast(context.definition, command.data) } }];

    case "agent.dismiss":
      return value === "listening" || value === "answering" ? [complete(context, lastWords(context))] : cancel(state);

    case "agent.expire":
      return cancel(state, { isOverdue: true });

    case "run.cancel":
      return cancel(state);

    default:
      if (command.type === "run.say" && !command.data.request) return queue(state, command.data, context.inbox.length);
      return onAnswer(callerOf(state), command, moment, value === "cancelling");
  }
}

export function proceed(state: AgentState, moment: Moment): AgentEvent[] {
  const { context: agent, value } = state;
  const [text] = agent.inbox;

  if ((value === "ready" || value === "listening") && text !== undefined) {
    return [{ type: "agent.message.received", data: { text, from: "user" } }];
  }
  if (value === "ready") {
    if (agent.definition.memory && !agent.hasRecalled) return [{ type: "agent.recall.started", data: {} }];
    if (agent.definition.until && !agent.loop) return [{ type: "agent.loop.started", data: {} }];
    return [repeating(agent) ?? nextCall(agent, moment.now)];
  }
  if (value === "reading" && agent.reply) return read(agent, agent.reply, moment);
  if (value !== "cancelling") return [];

  const isQuiet = agent.calls.size + agent.delegates.size === 0 && !agent.interrupted;
  return isQuiet ? [stopped(agent)] : withdrawRequests(callerOf(state), moment);
}

export function callerOf({ context }: AgentState): Caller<AgentEvent> {
  const requested = (call: string): CallPart => context.requested.get(call) as CallPart;

  return {
    calls: context.calls,
    policy: context.policy,
    identity: { agent: context.definition.name, knowledge: context.definition.knowledge ?? [] },
    inputOf: (call) => requested(call).input,
    completed: (call, output) => [{ type: "agent.tool.completed", data: { call, tool: requested(call).tool, output } }],

    failed(call, error) {
      const names = { call, tool: requested(call).tool };
      if (!context.calls.get(call)?.isOptional || !isDown(error)) {
        return [{ type: "agent.tool.failed", data: { ...names, error } }];
      }

      const message = `${error.message} Go on without ${names.tool}, and say in your answer that you did.`;
      return [{ type: "agent.tool.failed", data: { ...names, error: { ...error, message }, isDown: true } }];
    },
  };
}

export function lastWords({ reply }: AgentContext): string {
  return textOf(reply?.parts ?? []);
}

function launch(unstarted: AgentContext, data: Launch, { path }: Moment): AgentEvent[] {
  const { agent, task, images, definition, stays, cooling } = data;
  const { messages = [], ...inherited } = data.policy;
  const policy = withOwnCap(inherited, definition, path);

  return [
    { type: "agent.started", data: { agent, definition, policy, path: path || undefined, stays } },
    { type: "agent.message.received", data: { text: task, images, from: "user" } },
    ...messages.map((text): AgentEvent => ({ type: "message.queued", data: { text } })),
    ...(cooling ? [fail(unstarted, cooling)] : []),
  ];
}

function relaunch(state: AgentState, { agent, task, definition, isInline }: Launch): never[] | Refusal {
  const { context } = state;
  const asked = ({ instructions, output }: AgentDefinition): unknown => (isInline ? { instructions, output } : null);

  const recorded = [context.definition.name, context.task, asked(context.definition)];
  return restart(state, recorded, [agent, task, asked(definition)]);
}

/** A cap that came with the start replaces the agent's own. */
function withOwnCap(policy: Policy, { limits: { cost } }: AgentDefinition, account: string): Policy {
  const { caps = [] } = policy;
  if (cost === undefined || caps.some((cap) => cap.account === account)) return policy;
  return { ...policy, caps: [...caps, { account, cap: cost }] };
}

/** A model that goes round in circles is warned half way to its limit. */
function repeating(agent: AgentContext): AgentEvent | undefined {
  const { definition, repeats, isWarned } = agent;
  const { repeats: limit = Number.POSITIVE_INFINITY } = definition.limits;

  if (repeats >= limit) {
    const cause = `The ${definition.name} agent is stuck: its last ${repeats} turns only repeated earlier calls, with the same results.`;
    return fail(agent, { code: "stuck", message: `${cause} If that is how its work goes, raise limits.repeats.` });
  }
  if (isWarned || repeats < limit / 2) return undefined;

  const text =
    "You are repeating the same calls and getting the same results. Try something else, or give your answer.";
  return { type: "agent.message.received", data: { text, from: "troupe" } };
}
