import type { AgentEvent } from "../../events/agent.ts";
import type { Failure } from "../../events/failure.ts";
import type { Json } from "../../events/json.ts";
import type { Trail } from "../../events/run.ts";
import { OVERDUE } from "../runs/children.ts";
import { mayBeMended } from "../runs/setbacks.ts";
import { head } from "./bytes.ts";
import type { AgentContext } from "./context.ts";
import { isGenerator, withInstallations } from "./installing.ts";
import { entriesOf, linesOf } from "./transcript.ts";

const LINES_OF_HISTORY = 16;
const LONGEST_LINE = 600;

export function answered(agent: AgentContext, output: Json): AgentEvent[] {
  const isStored = agent.definition.memory && !agent.stays && agent.inbox.length === 0;
  return isStored ? [{ type: "agent.store.started", data: { output } }] : concluded(agent, output);
}

/** The user's message has its answer. The run ends, unless another has come or may come. */
export function concluded(agent: AgentContext, output: Json): AgentEvent[] {
  const processed: AgentEvent = { type: "agent.message.processed", data: { turns: agent.turn } };
  return agent.stays || agent.inbox.length > 0 ? [processed] : [processed, complete(agent, output)];
}

export function complete(agent: AgentContext, output: Json): AgentEvent {
  return { type: "agent.completed", data: { output, trail: trailOf(agent) } };
}

export function fail(agent: AgentContext, error: Failure): AgentEvent {
  const cause = outweighed(agent, error);
  return leave(agent, isGenerator(agent) ? { ...cause, message: withInstallations(agent, cause.message) } : cause);
}

export function stopped(agent: AgentContext): AgentEvent {
  return agent.isOverdue ? fail(agent, OVERDUE) : leave(agent, undefined);
}

/** The last event of a run that did not complete. Without an error, it was cancelled. */
export function unfinished(agent: AgentContext, error: Failure | undefined): AgentEvent {
  const trail = trailOf(agent);
  if (!error) return { type: "agent.cancelled", data: { trail } };

  return {
    type: "agent.failed",
    data: { error, trail: trail?.deeds ? { ...trail, history: historyOf(agent) } : trail },
  };
}

/** A loop first puts its protected files back, or the next try would start from the spoiled ones. */
function leave(agent: AgentContext, error: Failure | undefined): AgentEvent {
  return agent.loop ? { type: "agent.loop.abandoned", data: { error } } : unfinished(agent, error);
}

/** Work that fails after a no has failed of that, so that its parent looks for no way round. */
function outweighed({ refusal, path }: AgentContext, error: Failure): Failure {
  if (!refusal || path === "" || !mayBeMended(error)) return error;
  return { code: refusal.code, message: `${error.message}\nOne of its calls had been turned down. ${refusal.message}` };
}

function trailOf({ path, definition, policy, startedAt, tokens, waited, deeds }: AgentContext): Trail | undefined {
  if (path === "") return undefined;

  const done = policy.deeds && deeds.entries().flatMap(([, each]) => each);
  return { agent: definition.name, startedAt, tokens, waited, deeds: done };
}

function historyOf({ transcript }: AgentContext): string[] {
  const latest = entriesOf(transcript).slice(1).slice(-LINES_OF_HISTORY);
  const lines = latest.flatMap(({ message }) => linesOf(message));
  return lines.slice(-LINES_OF_HISTORY).map((line) => head(line, LONGEST_LINE));
}
