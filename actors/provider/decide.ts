import { type Health, type ProviderCommand, SHORT_WAIT } from "../../commands/provider.ts";
import type { Failure } from "../../events/failure.ts";
import { canonical, type Json } from "../../events/json.ts";
import type { ProviderEvent } from "../../events/provider.ts";
import type { Moment } from "../effects.ts";
import type { ProviderState } from "./machine.ts";

const COOLDOWN = 5 * 60_000;
const MOST_FAILURES = 5;
const PROBE_LASTS = 2 * 60_000;
/** How soon a call that finds a probe under way should ask again. */
const ASK_AGAIN_AFTER = 5000;

/** The rest are the request's own fault, and show that the service is there. */
const OUTAGES = ["rate_limit", "quota", "overload", "connection", "timeout"];

const RECOVERED: ProviderEvent = { type: "provider.recovered", data: {} };

type Report = Extract<ProviderCommand, { type: "provider.report" }>["data"];

export function decide(state: ProviderState, { type, data }: ProviderCommand, { now }: Moment): ProviderEvent[] {
  if (type === "provider.admit") {
    const isDue = isOpen(state) && now >= (state.context.probe ?? state.context).until;
    return isDue ? [{ type: "provider.probed", data: { call: data.call, until: now + PROBE_LASTS } }] : [];
  }

  const { capabilities } = data;
  const isKnown = canonical(capabilities) === canonical(state.context.capabilities);
  return [
    ...(isKnown ? [] : [{ type: "provider.declared", data: { capabilities } } as const]),
    ...judge(state, data, now),
  ];
}

export function answer(state: ProviderState, { data }: ProviderCommand, { now }: Moment): Json {
  const { capabilities, failures, probe, until, error } = state.context;

  if (!isOpen(state) || probe?.call === data.call || !error) {
    return { isSound: state.value === "ready" && failures === 0 && capabilities !== undefined } satisfies Health;
  }

  const cooling = { until: state.value === "probing" ? now + ASK_AGAIN_AFTER : until, error };
  return { cooling, isSound: false } satisfies Health as Json;
}

function isOpen({ value }: ProviderState): boolean {
  return value === "cooling" || value === "probing";
}

function judge(state: ProviderState, { admittedAt, error }: Report, now: number): ProviderEvent[] {
  const { value, context } = state;

  // A call that was already under way says nothing about the time after the cooldown.
  if (isOpen(state) && admittedAt < context.until) return [];

  if (error?.code === "auth") {
    return value === "disabled" ? [] : [{ type: "provider.disabled", data: { reason: error.message } }];
  }

  const clearance = value === "ready" && context.failures === 0 ? [] : [RECOVERED];
  if (!error || !OUTAGES.includes(error.code)) return clearance;

  const isLasting = error.code === "quota" || (error.retryAfter ?? 0) > SHORT_WAIT;
  const hasProbeFailed = isOpen(state) && error.retryAfter === undefined;
  if (isLasting || hasProbeFailed) return [cooled(error, now)];

  const failed: ProviderEvent = { type: "provider.failed", data: { error } };
  const isInARow = value === "ready" && context.failures > 0 && now - context.failedAt <= COOLDOWN;
  if (!isInARow) return [...clearance, failed];

  // Calls that were in flight together met the same trouble, which counts once.
  if (admittedAt <= context.failedAt) return [];
  return [context.failures + 1 < MOST_FAILURES ? failed : cooled(error, now)];
}

function cooled(error: Failure, now: number): ProviderEvent {
  const { retryAfter = 0 } = error;
  return { type: "provider.cooled", data: { error, until: now + (retryAfter > SHORT_WAIT ? retryAfter : COOLDOWN) } };
}
