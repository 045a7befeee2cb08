// Finds what a run has done. The log holds no call's input, so each actor is folded to the moment of each result.
import type { AnyMachineSnapshot } from "xstate";
import { callerOf as agentCaller } from "../../actors/agent/decide.ts";
import { hasRun } from "../../actors/calls/deeds.ts";
import { argumentsOf, type Caller } from "../../actors/calls/state.ts";
import { callerOf as diagnosisCaller } from "../../actors/diagnosis/decide.ts";
import { callerOf as workflowCaller } from "../../actors/workflow/decide.ts";
import { isWithin, rootOf } from "../../events/address.ts";
import type { Logged } from "../../events/commit.ts";
import type { BareEvent } from "../../events/envelope.ts";
import type { Failure } from "../../events/failure.ts";
import type { Doing } from "../../events/undo.ts";
import { type Log, START } from "../../infra/log/port.ts";
import type { Decoder } from "../kernel/codec.ts";
import { idempotencyKey } from "../kernel/deliveries.ts";
import type { Project } from "../project/project.ts";

type CallerOf = (state: AnyMachineSnapshot) => Caller<unknown>;

/** The kinds of run that call tools. */
const CALLERS = { agent: agentCaller, workflow: workflowCaller, diagnosis: diagnosisCaller } as Record<
  string,
  CallerOf
>;

export interface DoingParts {
  project: Project;
  log: Log;
  decoder: Decoder;
}

/** The finished calls of a run and its children that may have changed something, oldest first. */
export async function doingsOf(top: string, { project, log, decoder }: DoingParts): Promise<Doing[]> {
  const actors = new Map<string, { birth: string; state: AnyMachineSnapshot }>();
  const doings: Doing[] = [];

  for await (const commit of commitsUnder(top, log)) {
    const { stream, kind, at } = commit;
    const callerOf = CALLERS[kind];
    if (!callerOf) continue;

    const { fold } = project.actors.get(kind);
    const actor = actors.get(stream) ?? { birth: commit.id, state: fold.initial };
    actors.set(stream, actor);

    for (const stored of (await decoder.inflate(commit)).events.filter(({ type }) => !type.startsWith("actor."))) {
      const event = { ...decoder.decode(kind, stored), at };
      const before = callerOf(actor.state);
      actor.state = fold.next(actor.state, event);

      const doing = doingIn(event, before, callerOf(actor.state));
      if (doing) doings.push({ ...doing, key: idempotencyKey({ stream, birth: actor.birth }, doing.key) });
    }
    if (actor.state.status === "done") actors.delete(stream);
  }

  return doings;
}

/** The call that an event ends, if it ran. Its `key` is still the call's own name. */
function doingIn({ data }: BareEvent, before: Caller<unknown>, after: Caller<unknown>): Doing | undefined {
  const key = String(data.call ?? data.step);
  const { tool } = before.calls.get(key) ?? {};
  const error = data.error as Failure | undefined;
  if (!tool || tool.readOnly || after.calls.get(key) || !hasRun(error)) return undefined;

  return {
    key,
    tool: tool.name,
    input: argumentsOf(before, key),
    output: data.output ?? null,
    workspace: before.policy.workspace,
    obstacle: error && "Its result could not be recorded.",
  };
}

async function* commitsUnder(top: string, log: Log): AsyncGenerator<Logged> {
  for (let after = START; ; ) {
    const page = await log.readAll(after, { root: rootOf(top) });
    if (page.length === 0) return;

    yield* page.filter(({ stream }) => isWithin(stream, top));
    after = page.at(-1)?.position ?? after;
  }
}
