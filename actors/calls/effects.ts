import { type ToolRequest, toolSubject } from "../../commands/tool.ts";
import type { CallEvent, Opening } from "../../events/call.ts";
import type { Json } from "../../events/json.ts";
import { type CallEffect, type Each, type Effect, each } from "../effects.ts";
import { onExpired } from "./answers.ts";
import { onChecked, onResult, onScreened } from "./outcomes.ts";
import { expiryOf } from "./requests.ts";
import { argumentsOf, type Call, type Caller } from "./state.ts";
import { announcement } from "./webhook.ts";

/** The effects of a run's open calls. `callerOf` reads the calls from any of its states. */
export function callEffects<State, Own>(
  state: State,
  callerOf: (state: State) => Caller<Own>,
  stop: boolean,
): Each<State, Own | CallEvent> {
  const caller = callerOf(state);
  const scene = { caller, callerOf, stop };

  return each(stop ? "stopping calls" : "calls", caller.calls, (call: Call, id) =>
    call.request
      ? [...toolEffects(scene, call, id), ...requestEffects(scene, call, call.request)]
      : toolEffects(scene, call, id),
  );
}

/** Names one try of a piece of work. */
export function attemptKey(id: string, attempt = 1): string {
  return attempt === 1 ? id : `${id}~${attempt}`;
}

interface Scene<State, Own> {
  caller: Caller<Own>;
  callerOf(state: State): Caller<Own>;
  stop: boolean;
}

function toolEffects<State, Own>(
  { caller, callerOf, stop }: Scene<State, Own>,
  call: Call,
  id: string,
): Effect<State, Own | CallEvent>[] {
  const { tool, phase, approved = false, role, timeout, undoes, retries, edits, isOptional } = call;
  if (!tool || phase === "asking") return [];

  const { allow, caps, workspace: shared } = caller.policy;
  const { workspace = shared } = call;
  const key = attemptKey(id, call.attempt) + (edits ? `:edit-${edits}` : "") + (retries ? `:retry-${retries}` : "");

  // A template is rendered once, for both the log's print and the call.
  let input: Json | undefined;
  const inputOf = (): Json => {
    input ??= argumentsOf(caller, id);
    return input;
  };

  const ask = (action: ToolRequest["action"], decide: typeof onResult): CallEffect<State, Own | CallEvent> => ({
    type: "call",
    key: action === "run" ? key : `${key}:${action}`,
    to: toolSubject(tool.name),
    input: (): ToolRequest => ({
      tool: tool.name,
      isReadOnly: tool.readOnly,
      action,
      input: inputOf(),
      approved,
      role,
      allow,
      caps,
      caller: caller.identity,
      workspace,
      timeout,
      undoes,
    }),
    essence: inputOf,
    repeat: action === "run" ? tool.repeat : "safe",
    identity: id,
    isOptional,
    stop: stop && action !== "check",
    settle: (outcome, current, moment) => decide(callerOf(current), id, outcome, moment),
  });

  if (phase === "screening") return [ask("screen", onScreened)];

  // A lost call stays open, so that a late answer from its host still counts.
  return phase === "checking" ? [ask("run", onResult), ask("check", onChecked)] : [ask("run", onResult)];
}

function requestEffects<State, Own>(
  { caller, callerOf }: Scene<State, Own>,
  { isAnnounced }: Call,
  opening: Opening,
): Effect<State, Own | CallEvent>[] {
  const { request, call } = opening.data;
  const effects: Effect<State, Own | CallEvent>[] = [];
  const at = expiryOf(opening);

  if (caller.policy.hasWebhook && !isAnnounced) effects.push(announcement(request, call, opening));
  if (at !== undefined) {
    effects.push({
      type: "timer",
      key: `${request}:expiry`,
      at,
      settle: (_outcome, current, moment) => onExpired(callerOf(current), opening, moment),
    });
  }
  return effects;
}
