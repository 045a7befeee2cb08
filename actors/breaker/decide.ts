import type { Admission, BreakerCommand } from "../../commands/breaker.ts";
import type { BreakerEvent } from "../../events/breaker.ts";
import type { Json } from "../../events/json.ts";
import type { Moment } from "../effects.ts";
import type { BreakerState } from "./machine.ts";

const MOST_TIMEOUTS = 5;
const COOLDOWN = 5 * 60_000;
/** How soon a call that finds a probe under way should ask again. */
const ASK_AGAIN_AFTER = 15_000;

export function decide({ value, context }: BreakerState, command: BreakerCommand, { now }: Moment): BreakerEvent[] {
  const until = now + COOLDOWN;

  if (command.type === "breaker.admit") {
    const isDue = value !== "ready" && now >= context.until;
    return isDue ? [{ type: "breaker.probed", data: { call: command.data.call, until } }] : [];
  }

  const { startedAt, hasTimedOut } = command.data;
  if (!hasTimedOut) return value === "ready" && context.timeouts === 0 ? [] : [{ type: "breaker.recovered", data: {} }];

  // Calls that were in flight together met the same trouble, which counts once.
  if (startedAt < context.strainedAt) return [];

  const mayGoOn = value === "ready" && context.timeouts + 1 < MOST_TIMEOUTS;
  return [mayGoOn ? { type: "breaker.strained", data: {} } : { type: "breaker.cooled", data: { until } }];
}

export function answer({ value, context }: BreakerState, { data }: BreakerCommand, { now }: Moment): Json {
  if (value === "ready") return { isSound: context.timeouts === 0 } satisfies Admission;
  if ("call" in data && data.call === context.probe) return { isSound: false } satisfies Admission;

  return { isSound: false, until: value === "probing" ? now + ASK_AGAIN_AFTER : context.until } satisfies Admission;
}
