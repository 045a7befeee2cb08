// A limit only blocks the next start: work that has begun is paid for, and its result is kept.
import { formatDuration } from "../../events/duration.ts";
import type { Failure } from "../../events/failure.ts";
import type { AgentContext } from "./context.ts";
import { isGenerator } from "./installing.ts";

export function turnLimit(agent: AgentContext): Failure | undefined {
  const { definition, turn, turnsBefore, isTurnOpen } = agent;
  const { turns } = definition.limits;
  if (isTurnOpen || turn - turnsBefore < turns) return undefined;
  return reached(definition.name, `limit of ${turns} turns`, isGenerator(agent) ? "repairs" : "turns");
}

export function tokenLimit({ definition: { name, limits }, tokens }: AgentContext): Failure | undefined {
  if (limits.tokens === undefined || tokens < limits.tokens) return undefined;
  return reached(name, `limit of ${limits.tokens} tokens`, "tokens");
}

export function timeLimit(agent: AgentContext, now: number): Failure | undefined {
  const { name, limits } = agent.definition;
  if (limits.time === undefined || timeTaken(agent, now) < limits.time) return undefined;
  return { ...reached(name, `time limit of ${formatDuration(limits.time)}`, "time"), code: "timeout" };
}

export function timeTaken({ startedAt, waited }: AgentContext, now: number): number {
  return now - startedAt - waited;
}

function reached(agent: string, limit: string, key: string): Failure {
  return { code: "limit", message: `The ${agent} agent reached its ${limit}. Raise limits.${key}.` };
}
