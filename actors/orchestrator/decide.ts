import type { Outcome } from "../../commands/letter.ts";
import type { OrchestratorCommand } from "../../commands/orchestrator.ts";
import { Resolution } from "../../events/debate.ts";
import { ToolDefinition } from "../../events/definitions.ts";
import type { Failure } from "../../events/failure.ts";
import { type Json, JsonObject } from "../../events/json.ts";
import type { Remembered } from "../../events/memory.ts";
import type { Conclusion, OrchestratorEvent } from "../../events/orchestrator.ts";
import { Decision, type Opinion, Plan, PlanOrLack } from "../../events/plan.ts";
import type { Deed, Trail } from "../../events/run.ts";
import { type Refusal, refuse } from "../define.ts";
import { objects, opinionFrom } from "../plans/verdict.ts";
import { type ChildEnding, cancel, childEnding, restart } from "../runs/lifecycle.ts";
import { queue } from "../runs/messages.ts";
import { mayBeMended } from "../runs/setbacks.ts";
import { mayLack } from "./briefs.ts";
import { lessonsIn } from "./learning.ts";
import type { Mission, Orchestrator, OrchestratorState } from "./machine.ts";

export function decide(state: OrchestratorState, command: OrchestratorCommand): OrchestratorEvent[] | Refusal {
  if (command.type === "run.cancel") return cancel(state);
  if (command.type === "run.say") {
    if (state.context.conclusion && state.status === "active") return refuse("That run has finished its work.");
    return queue(state, command.data, state.context.messages.length);
  }
  if (state.value === "idle") return [{ type: "orchestrator.started", data: command.data }];
  return restart(state, state.context.mission?.goal, command.data.goal);
}

/** A cancel that came before the start has no child to wait for. */
export function proceed(state: OrchestratorState): OrchestratorEvent[] {
  return state.value === "cancelling" && !state.context.stage ? [{ type: "orchestrator.cancelled", data: {} }] : [];
}

export function onStageEnded(mission: Mission, outcome: Outcome, state: OrchestratorState): OrchestratorEvent[] {
  const { context } = state;
  const ending = childEnding(outcome);

  if (state.value === "cancelling") {
    return [{ type: "orchestrator.cancelled", data: { trail: trailOf(context, ending.trail?.deeds) } }];
  }
  if (state.value === "learning") return [learned(ending)];
  if (state.value === "generating")
    return [
      { type: "orchestrator.tool.generated", data: ending.status === "completed" ? {} : { error: ending.error } },
    ];
  if (state.value === "executing") return executed(mission, context, ending);

  const opinion = state.value === "reviewing" && opinionFrom(ending);
  if (opinion) return reviewed(mission, context.plan as Plan, opinion);

  if (ending.status === "rejected") {
    return [decided(decisionIn(ending)), conclude(context, { status: "rejected", error: ending.error })];
  }
  if (ending.status !== "completed") {
    // A goal that never got as far as a decision has nothing to teach.
    const failure: Conclusion = { status: "failed", error: ending.error };
    return [context.decisions.length > 0 ? conclude(context, failure) : end(context, failure)];
  }

  if (state.value === "planning") return [planned(mission, context, ending.output)];
  if (state.value === "debating") return [decided(decisionIn(ending))];

  const isCrossed = context.wasTooLate || context.told < context.messages.length;
  if (isCrossed) return [{ type: "orchestrator.answer.withheld", data: {} }];
  return [conclude(context, { status: "completed", output: ending.output })];
}

export function onStored(data: Remembered, { context }: OrchestratorState): OrchestratorEvent[] {
  return [{ type: "orchestrator.stored", data }, end(context, context.conclusion as Conclusion)];
}

export function onListed({ definition }: Mission, outcome: Outcome): OrchestratorEvent[] {
  const listed = outcome.status === "done" ? ToolDefinition.array().parse(outcome.value) : [];
  const tools = listed.filter(({ name }) => !definition.worker.tools.some((tool) => tool.name === name));

  return [{ type: "orchestrator.equipped", data: { tools } }];
}

function planned(mission: Mission, orchestrator: Orchestrator, output: Json): OrchestratorEvent {
  const need = mayLack(mission, orchestrator) && PlanOrLack.parse(output).lacks?.trim();

  if (need) return { type: "orchestrator.tool.lacked", data: { need } };
  return { type: "orchestrator.planned", data: { plan: Plan.parse(output) } };
}

function reviewed({ definition }: Mission, plan: Plan, opinion: Opinion): OrchestratorEvent[] {
  const isReadOnly = (tool: string): boolean =>
    definition.worker.tools.some(({ name, readOnly }) => name === tool && readOnly);
  const runsCommand = (agent: unknown): boolean => definition.agents.some(({ name, until }) => name === agent && until);
  const hasSideEffects = plan.steps.some((step) => !step.tools.every(isReadOnly) || runsCommand(step.agent));

  const reason =
    (objects(opinion) && "objection") || (hasSideEffects && "side_effects") || (definition.alwaysDebate && "always");
  const next: OrchestratorEvent = reason
    ? { type: "orchestrator.debate.opened", data: { reason } }
    : decided({ approved: true, by: "review", reason: opinion.reason, plan, votes: { security: opinion } });

  return [{ type: "orchestrator.reviewed", data: { opinion } }, next];
}

function executed(mission: Mission, orchestrator: Orchestrator, ending: ChildEnding): OrchestratorEvent[] {
  const { deeds = [], findings } = ending.trail ?? {};
  const remains = { outputs: JsonObject.parse(ending.output ?? {}), deeds, findings };
  if (ending.status === "completed") return [{ type: "orchestrator.plan.completed", data: remains }];

  const { error } = ending;
  if (orchestrator.setbacks.length >= mission.definition.replans || !mayBeMended(error)) {
    return [conclude(orchestrator, { status: "failed", error, deeds, findings })];
  }
  return [{ type: "orchestrator.plan.abandoned", data: { ...remains, error } }];
}

function decisionIn({ output }: ChildEnding): Decision {
  const { result: plan, ...resolution } = Resolution.parse(output);
  return Decision.parse({ ...resolution, plan });
}

function decided(decision: Decision): OrchestratorEvent {
  return { type: "orchestrator.decided", data: decision };
}

function conclude(orchestrator: Orchestrator, conclusion: Conclusion): OrchestratorEvent {
  const learns = orchestrator.mission?.definition.learner !== undefined;
  return learns ? { type: "orchestrator.concluded", data: conclusion } : end(orchestrator, conclusion);
}

function learned(ending: ChildEnding): OrchestratorEvent {
  const data =
    ending.status === "completed"
      ? { lessons: lessonsIn(ending.output) }
      : { lessons: [], warning: `No lessons were drawn from this run. ${ending.error.message}` };
  return { type: "orchestrator.learned", data };
}

function end(orchestrator: Orchestrator, { status, output = null, error, deeds }: Conclusion): OrchestratorEvent {
  const trail = trailOf(orchestrator, deeds);

  if (status === "completed") return { type: "orchestrator.completed", data: { output, trail } };
  return { type: `orchestrator.${status}`, data: { error: error as Failure, trail } };
}

function trailOf({ mission, deeds }: Orchestrator, latest: Deed[] = []): Trail | undefined {
  const inherited = mission?.policy.deeds;
  return inherited && { deeds: [...deeds.slice(inherited.length), ...latest] };
}
