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

export type Route =
  { type: "ask"; model: string } | { type: "sleep"; until: number; error: Failure } | { type: "fail"; error: Failure };

export function route(agent: AgentContext, now: number): Route {
  const { definition, model: last, setbacks } = agent;
  const untilOf = (model: string): number => setbacks[model]?.until ?? 0;
  const errorOf = (model: string): Failure => (setbacks[model] as Setback).error;

  const to = (model: string): Route =>
    untilOf(model) > now ? { type: "sleep", until: untilOf(model), error: errorOf(model) } : { type: "ask", model };

  if (untilOf(last) > 0 && isWaitedOut(errorOf(last))) return to(last);

  // A model with no key is no reason to wait, and its trouble should not hide another's.
  const isOut = (model: string): boolean => model in setbacks && setbacks[model]?.until === undefined;
  const left = definition.models.filter((model) => !isOut(model));
  const hosted = left.filter((model) => setbacks[model]?.error.code !== "unserved");

  const out = definition.models.find(isOut);
  if (hosted.length === 0 && out !== undefined) return { type: "fail", error: errorOf(out) };

  // Else two models that keep failing would never let a third have its turn.
  const [free] = left
    .filter((model) => untilOf(model) <= now)
    .sort((a, b) => (setbacks[a]?.count ?? 0) - (setbacks[b]?.count ?? 0));
  if (free === undefined)
    return to([...(hosted.length > 0 ? hosted : left)].sort((a, b) => untilOf(a) - untilOf(b))[0] as string);

  // What is compacted for a small stand-by is gone for good, which a passing failure is not worth.
  const soonBack = hosted.slice(0, Math.max(0, hosted.indexOf(free))).find((model) => isPassing(errorOf(model)));
  return to(soonBack !== undefined && dropsFor(agent, free, sized(agent, free)) > 0 ? soonBack : free);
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

function isPassing(error: Failure): boolean {
  return !isCooldown(error) && !["auth", "overflow"].includes(error.code);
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
