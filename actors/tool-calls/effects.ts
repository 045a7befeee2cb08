import { type ToolRequest, toolSubject } from "../../commands/tool.ts";
import type { Json } from "../../events/json.ts";
import { type CallEffect, type Each, each } from "../effects.ts";
import { onChecked, onResult, onScreened } from "./decide.ts";
import type { Caller, ToolCall, ToolCallEvent } from "./state.ts";

/** The effects of an actor's open tool calls. `callerOf` reads the calls from any of its states. */
export function toolCallEffects<State, Own>(
  state: State,
  callerOf: (state: State) => Caller<Own>,
  stop: boolean,
): Each<State, Own | ToolCallEvent> {
  const caller = callerOf(state);

  return each(stop ? "stopping calls" : "calls", caller.calls, (row: ToolCall, call) => {
    const { tool, phase, approved, retries } = row;
    const key = retries === 0 ? call : `${call}:retry-${retries}`;

    // A template is rendered once, for both the log's print and the call.
    let input: Json | undefined;
    const inputOf = (): Json => {
      input ??= caller.inputOf(call);
      return input;
    };

    const ask = (action: ToolRequest["action"], decide: typeof onResult): CallEffect<State, Own | ToolCallEvent> => ({
      type: "call",
      key: action === "run" ? key : `${key}:${action}`,
      to: toolSubject(tool.name),
      input: (): ToolRequest => ({ action, input: inputOf(), approved, allow: caller.policy.allow }),
      essence: inputOf,
      repeat: action === "run" ? tool.repeat : "safe",
      identity: call,
      stop: stop && action !== "check",
      settle: (outcome, current, moment) => decide(callerOf(current), call, outcome, moment),
    });

    if (phase === "screening") return [ask("screen", onScreened)];
    if (phase === "asking") return [];

    // A lost call stays open, so that a late answer from its host still counts.
    return phase === "checking" ? [ask("run", onResult), ask("check", onChecked)] : [ask("run", onResult)];
  });
}
