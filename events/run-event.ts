import type { actorEvents } from "./actor.ts";
import type { agentEvents } from "./agent.ts";
import type { budgetEvents } from "./budget.ts";
import type { conversationEvents } from "./conversation.ts";
import type { debateEvents } from "./debate.ts";
import type { diagnosisEvents } from "./diagnosis.ts";
import type { Envelope } from "./envelope.ts";
import type { orchestratorEvents } from "./orchestrator.ts";
import type { Typed } from "./schemas.ts";
import type { undoEvents } from "./undo.ts";
import type { workflowEvents } from "./workflow.ts";

export type BareRunEvent =
  | Typed<typeof actorEvents>
  | Typed<typeof agentEvents>
  | Typed<typeof budgetEvents>
  | Typed<typeof conversationEvents>
  | Typed<typeof debateEvents>
  | Typed<typeof diagnosisEvents>
  | Typed<typeof orchestratorEvents>
  | Typed<typeof undoEvents>
  | Typed<typeof workflowEvents>;

/** An event of a run or of its children. Its `type` tells the shape of its `data`. More types may be added. */
export type RunEvent = Envelope & BareRunEvent;
