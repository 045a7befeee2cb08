// The log holds no call's input, so it is read from the state of the run that made the call.
import type { AnyMachineSnapshot } from "xstate";
import { callerOf as agentCaller } from "../../actors/agent/decide.ts";
import { argumentsOf, type Call, type Caller } from "../../actors/calls/state.ts";
import { callerOf as diagnosisCaller } from "../../actors/diagnosis/decide.ts";
import { callerOf as workflowCaller } from "../../actors/workflow/decide.ts";
import type { ToolDefinition } from "../../events/definitions.ts";
import type { Failure } from "../../events/failure.ts";
import { isObject, type Json } from "../../events/json.ts";
import type { Workspace } from "../../events/run.ts";
import type { Move } from "./moves.ts";

type CallerOf = (state: AnyMachineSnapshot) => Caller<unknown>;

/** The kinds of run that call tools. */
const CALLERS = { agent: agentCaller, workflow: workflowCaller, diagnosis: diagnosisCaller } as Record<
  string,
  CallerOf
>;

/** A call that has ended, whether or not it was ever made. */
export interface ToolCall {
  /** The event that ends it. */
  n: number;
  stream: string;
  /** Its name in its run. */
  id: string;
  attempt: number | undefined;
  tool: ToolDefinition;
  input: Json;
  output: Json;
  error: Failure | undefined;
  workspace: Workspace | undefined;
  /** It was not made here: it was imported, or a fork copied it or was given its result. */
  isBorrowed: boolean;
}

export function toolCallsEndedBy({ commit, first, events, states, before, given }: Move): ToolCall[] {
  const callerOf = CALLERS[commit.kind];
  if (!callerOf) return [];

  return events.flatMap(({ data }, index) => {
    const id = String(data.call ?? data.step);
    const caller = callerOf(states[index - 1] ?? before.state);
    const { tool, attempt } = caller.calls.get(id) ?? {};
    if (!tool || callerOf(states[index] as AnyMachineSnapshot).calls.get(id)) return [];

    return {
      n: first + index,
      stream: commit.stream,
      id,
      attempt,
      tool,
      input: argumentsOf(caller, id),
      output: data.output ?? null,
      error: data.error as Failure | undefined,
      workspace: caller.policy.workspace,
      isBorrowed:
        commit.copyOf !== undefined || commit.isImported === true || (isObject(given) && given.isBorrowed === true),
    };
  });
}

export function openToolCalls(kind: string, state: AnyMachineSnapshot): (Call & { id: string; input: Json })[] {
  const caller = CALLERS[kind]?.(state);
  return caller?.calls.entries().map(([id, call]) => ({ ...call, id, input: argumentsOf(caller, id) })) ?? [];
}
