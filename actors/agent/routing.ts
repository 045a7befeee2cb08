// Which model on an agent's list is asked next, and what each kind of failure does to that.
import { SHORT_WAIT } from "../../commands/provider.ts";
import type { AgentEvent } from "../../events/agent.ts";
import type { Failure } from "../../events/failure.ts";
import { hash } from "../../events/hash.ts";
import type { Moment } from "../effects.ts";
import { dropsFor } from "./compaction.ts";
import type { AgentContext, Setback } from "./context.ts";
import { factsOf, sized } from "./request.ts";

const FIRST_BACKOFF = 500;
const LONGEST_BACKOFF = 5 * 60_000;
/** A run that has done nothing yet tries each unreachable server this often. Its address is probably wrong. */
const MOST_FIRST_TRIES = 5;
/** In tokens. */
const SMALLEST_WINDOW = 500;

type Failed = Extract<AgentEvent, { type: "agent.model.failed" }>;

/** `error` alone means that no model is left. */
export type Route = { model: string } | { error: Failure; until?: number };

export function route({ definition, model: last, setbacks }: AgentContext, now: number): Route {
  const { error, until } = setbacks[last] ?? {};
  if (error && until !== undefined && isWaitedOut(error)) return until > now ? { error, until } : { model: last };

  const left = definition.models.filter((model) => !setbacks[model] || setbacks[model].until !== undefined);
  const free = left.filter((model) => (setbacks[model]?.until ?? 0) <= now);

  // Else two models that keep failing would never let a third have its turn.
  const [model] = free.sort((a, b) => (setbacks[a]?.count ?? 0) - (setbacks[b]?.count ?? 0));
  if (model !== undefined) return { model };

  const [soonest] = left.map((name) => setbacks[name] as Setback).sort((a, b) => (a.until ?? 0) - (b.until ?? 0));
  return soonest ?? (setbacks[definition.models[0] ?? ""] as Setback);
}

/** Whether another model could be asked, were this one to have no host. */
export function hasAlternative({ definition, setbacks }: AgentContext, model: string): boolean {
  const isHosted = (setback: Setback | undefined): boolean =>
    !setback || (setback.until !== undefined && setback.error.code !== "unserved");

  return definition.models.some((other) => other !== model && isHosted(setbacks[other]));
}

export function isCooldown({ code, retryAfter = 0 }: Failure): boolean {
  return code === "cooling" || retryAfter > SHORT_WAIT;
}

export function isUnderway({ replies, policy }: AgentContext): boolean {
  return replies > 0 || policy.isUnderway === true;
}

/** Undefined if the failure ends the run. */
export function setbackFrom(agent: AgentContext, error: Failure, moment: Moment): Failed | undefined {
  const { model, definition, setbacks } = agent;
  const count = setbacks[model]?.count ?? 0;
  const failed = (more: Partial<Failed["data"]>): Failed => ({
    type: "agent.model.failed",
    data: { model, error, ...more },
  });
  const after = (wait: number): Failed => failed({ until: moment.now + wait });

  // A fault of a stand-by should not end a run whose first choice will be back.
  const hopeless = model === definition.models[0] ? undefined : failed({});

  switch (error.code) {
    case "overflow": {
      const window = smallerWindow(agent);
      return failed(window === undefined ? {} : { window, until: moment.now });
    }
    case "unserved":
      return after(LONGEST_BACKOFF);
    case "auth":
      return isUnderway(agent) ? after(backoff(count, moment)) : hopeless;
    case "connection":
      return isUnderway(agent) || count + 1 < MOST_FIRST_TRIES ? after(waitFor(error, count, moment)) : failed({});
    case "rate_limit":
    case "quota":
    case "overload":
    case "timeout":
    case "cooling":
    case "busy":
      return after(waitFor(error, count, moment));
    default:
      return hopeless;
  }
}

function isWaitedOut(error: Failure): boolean {
  return error.retryAfter !== undefined && !isCooldown(error);
}

function waitFor({ retryAfter }: Failure, count: number, moment: Moment): number {
  return retryAfter === undefined ? backoff(count, moment) : Math.max(retryAfter, FIRST_BACKOFF);
}

/** Doubles, and is up to half as long again, so that agents which failed together do not return together. */
function backoff(count: number, { path, now }: Moment): number {
  const jitter = (hash(`${path} ${now}`) % 1000) / 2000;
  return Math.round(Math.min(FIRST_BACKOFF * 2 ** count * (1 + jitter), LONGEST_BACKOFF));
}

/** The window to assume after an overflow, unless the request would be no smaller for it. */
function smallerWindow(agent: AgentContext): number | undefined {
  const { model } = agent;
  const before = sized(agent, model);
  const { window: assumed = Number.POSITIVE_INFINITY } = factsOf(agent, model);

  const window = Math.floor(Math.min(assumed * 0.75, before.tokens.likely * 0.9));
  const narrowed = { ...agent, windows: { ...agent.windows, [model]: window }, counted: undefined };
  const after = sized(narrowed, model);

  const shrinks = after.bytes < before.bytes || dropsFor(narrowed, model, after) > 0;
  return shrinks && window >= SMALLEST_WINDOW ? window : undefined;
}
