import type { AgentEvent } from "../../events/agent.ts";
import type { Logged } from "../../events/commit.ts";
import type { ConversationEvent } from "../../events/conversation.ts";
import type { DebateEvent } from "../../events/debate.ts";
import type { DiagnosisEvent } from "../../events/diagnosis.ts";
import type { BareEvent } from "../../events/envelope.ts";
import type { OrchestratorEvent } from "../../events/orchestrator.ts";
import { RUN_KINDS } from "../../events/run.ts";
import type { UndoEvent } from "../../events/undo.ts";
import type { WorkflowEvent } from "../../events/workflow.ts";

export type RunEvent =
  | AgentEvent
  | WorkflowEvent
  | DebateEvent
  | OrchestratorEvent
  | ConversationEvent
  | DiagnosisEvent
  | UndoEvent
  | { type: "actor.quarantined"; data: { reason: string } }
  | { type: "actor.resumed" | "actor.abandoned"; data: object };

/** A commit's events with their types, or none if its actor is not a run. */
export function runEventsOf({ kind, events }: Logged<BareEvent>): RunEvent[] {
  return RUN_KINDS.includes(kind) ? (events as RunEvent[]) : [];
}
