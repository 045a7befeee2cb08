import { z } from "zod";
import { Shortfall } from "./budget.ts";
import { callEvents } from "./call.ts";
import { DiagnosisRequested } from "./child.ts";
import { AgentDefinition } from "./definitions.ts";
import { Failure } from "./failure.ts";
import { Json } from "./json.ts";
import { Recalled, Remembered } from "./memory.ts";
import { Image, Reply, Usage } from "./model.ts";
import { Preparation, RoundCheck } from "./round.ts";
import { Cancelled, Completed, delayEvents, Failed, MessageQueued, Nothing, Policy, runEvents, Trail } from "./run.ts";
import type { Typed } from "./schemas.ts";
import { shared } from "./sharing.ts";

const call = z.string().describe("`TURN.N`: the Nth call in the reply of that turn, which holds its arguments.");
const model = z.string().describe("`PROVIDER/MODEL`.");
const toolCall = { call, tool: z.string() };

export const agentEvents = {
  "agent.started": z.object({
    agent: z.string(),
    definition: shared(AgentDefinition),
    policy: Policy,
    path: z.string().optional().describe("Where it stands below its root, if it is a child."),
    stays: z.boolean().optional().describe("It sends each answer to its parent, and stays for the next message."),
  }),
  "agent.message.received": z
    .object({ text: z.string(), images: z.array(Image).optional(), from: z.enum(["user", "troupe", "check"]) })
    .describe("From `troupe`, it tells the model what it is doing wrong. From `check`, it opens a round of `until`."),
  "agent.recast": z
    .object({ definition: AgentDefinition })
    .describe("In a fork: it goes on with this definition, and asks afresh for a reply that was due."),
  "agent.turn.started": z.object({ turn: z.int(), model }),
  "agent.replied": Reply.describe("The model's whole reply in one turn, and what it cost."),
  "agent.model.failed": z.object({
    model,
    error: Failure,
    until: z.number().optional().describe("When it may be asked again. Without this, not in this turn."),
    window: z.int().optional().describe("After an overflow: the window that it is now taken to have."),
  }),
  "agent.retry.scheduled": z
    .object({ error: Failure, until: z.number(), isCooldown: z.boolean() })
    .describe("No model on the list can be asked before `until`, in milliseconds since 1970."),
  "agent.retry.due": Nothing,
  "agent.retry.started": z.object({ model }),
  "agent.compaction.started": z.object({ model, drops: z.int().describe("How many messages after the task go.") }),
  "agent.compacted": z.object({ model, notes: z.string(), usage: Usage, cost: Reply.shape.cost }),
  "agent.input.truncated": z
    .object({ model, sent: z.int(), read: z.int() })
    .describe("The server counted far fewer tokens than it was sent."),
  "agent.budget.reached": Shortfall.describe("It waits for a person. Answer with `run.fund`."),
  "agent.funded": Nothing,
  "agent.tool.requested": z.object(toolCall),
  "agent.delegated": z.object({ call, agent: z.string() }).describe("Its result comes as a tool's would."),
  "agent.tool.completed": z.object({ ...toolCall, output: Json, trail: Trail.optional() }),
  "agent.tool.failed": z.object({
    ...toolCall,
    error: Failure,
    trail: Trail.optional(),
    isDown: z.boolean().optional().describe("It is an optional tool that cannot be reached, and the run goes on."),
  }),
  "agent.recall.started": Nothing,
  "agent.recalled": Recalled,
  "agent.store.started": z.object({ output: Json }),
  "agent.stored": Remembered,
  "agent.loop.started": Nothing,
  "agent.loop.prepared": Preparation,
  "agent.loop.abandoned": z
    .object({ error: Failure.optional() })
    .describe("It will fail, or be cancelled, once its protected files are back."),
  "agent.round.ended": z.object({ round: z.int(), output: Json }).describe("The model says that it is done."),
  "agent.round.checked": RoundCheck.extend({ round: z.int() }),
  "agent.round.started": z.object({ round: z.int() }).describe("The conversation starts afresh from the task."),
  "agent.call.stopped": Nothing.describe("The reply or the check that a cancel cut short has gone."),
  "agent.message.processed": z.object({ turns: z.int() }).describe("The user's message has its answer."),
  "agent.answer.sent": Nothing.describe("Its parent has the answer."),
  "agent.completed": Completed,
  "agent.failed": Failed,
  "agent.cancelled": Cancelled,
  "diagnosis.requested": DiagnosisRequested,
  "message.queued": MessageQueued,
  ...runEvents,
  ...delayEvents,
  ...callEvents,
};

export type AgentEvent = Typed<typeof agentEvents>;
