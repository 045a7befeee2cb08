// A limit only blocks the next start: work that has begun is paid for, and its result is kept.
import type { AgentEvent } from "../../events/agent.ts";
import { formatDuration } from "../../events/duration.ts";
import type { Failure } from "../../events/failure.ts";
import type { AgentContext } from "./context.ts";

export function turnLimit({ definition: { name, limits }, turn, isTurnOpen }: AgentContext): Failure | undefined {
  return isTurnOpen || turn < limits.turns ? undefined : reached(name, `limit of ${limits.turns} turns`, "turns");
}

export function tokenLimit({ definition: { name, limits }, tokens }: AgentContext): Failure | undefined {
  if (limits.tokens === undefined || tokens < limits.tokens) return undefined;
  return reached(name, `limit of ${limits.tokens} tokens`, "tokens");
}

export function timeLimit({ definition: { name, limits }, startedAt }: AgentContext, now: number): Failure | undefined {
  if (limits.time === undefined || now - startedAt < limits.time) return undefined;
  return reached(name, `time limit of ${formatDuration(limits.time)}`, "time");
}

function reached(agent: string, limit: string, key: string): Failure {
  return { code: "limit", message: `The ${agent} agent reached its ${limit}. Raise limits.${key}.` };
}

/** A step of a plan says what it had already done, so that the next plan does not do it again. */
export function fail({ definition, deeds }: AgentContext, error: Failure): AgentEvent {
  const output = definition.check?.type === "report" ? deeds.entries().map(([, deed]) => deed) : undefined;
  return { type: "agent.failed", data: { error, output } };
}
