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
  "agent.started": z
    .object({
      agent: z.string(),
      definition: shared(AgentDefinition),
      policy: Policy,
      path: z.string().optional().describe("Where it stands below its root, if it is a child."),
      stays: z.boolean().optional().describe("It sends each answer to its parent, and stays for the next message."),
    })
    .describe("It has begun, with the definition that it keeps."),
  "agent.message.received": z
    .object({ text: z.string(), images: z.array(Image).optional(), from: z.enum(["user", "troupe", "check"]) })
    .describe("From `troupe`, it tells the model what it is doing wrong. From `check`, it opens a round of `until`."),
  "agent.recast": z
    .object({ definition: AgentDefinition })
    .describe("In a fork: it goes on with this definition, and asks afresh for a reply that was due."),
  "agent.turn.started": z.object({ turn: z.int(), model }).describe("Its model is asked for the next reply."),
  "agent.replied": Reply.describe("The model's whole reply in one turn, and what it cost."),
  "agent.model.failed": z
    .object({
      model,
      error: Failure,
      until: z.number().optional().describe("When it may be asked again. Without this, not in this turn."),
      window: z.int().optional().describe("After an overflow: the window that it is now taken to have."),
    })
    .describe("An attempt at a reply has failed. Drop its deltas."),
  "agent.retry.scheduled": z
    .object({ error: Failure, until: z.number(), isCooldown: z.boolean() })
    .describe("No model on the list can be asked before `until`, in milliseconds since 1970."),
  "agent.retry.due": Nothing.describe("The wait before the next attempt is over."),
  "agent.retry.started": z.object({ model }).describe("This model is asked for the same turn."),
  "agent.compaction.started": z
    .object({ model, drops: z.int().describe("How many messages after the task go.") })
    .describe("Its conversation no longer fits, and a model is asked for notes on the oldest part."),
  "agent.compacted": z
    .object({ model, notes: z.string(), usage: Usage, cost: Reply.shape.cost })
    .describe("These notes replace the messages that were dropped."),
  "agent.input.truncated": z
    .object({ model, sent: z.int(), read: z.int() })
    .describe("The server counted far fewer tokens than it was sent."),
  "agent.budget.reached": Shortfall.describe("It waits for a person. Answer with `run.fund`."),
  "agent.funded": Nothing.describe("Its cap has changed, so it may try again."),
  "agent.tool.requested": z.object(toolCall).describe("It is about to make a call that its model asked for."),
  "agent.delegated": z.object({ call, agent: z.string() }).describe("Its result comes as a tool's would."),
  "agent.tool.completed": z
    .object({ ...toolCall, output: Json, trail: Trail.optional() })
    .describe("A call or a sub-agent has given this result."),
  "agent.tool.failed": z
    .object({
      ...toolCall,
      error: Failure,
      trail: Trail.optional(),
      isDown: z.boolean().optional().describe("It is an optional tool that cannot be reached, and the run goes on."),
    })
    .describe("A call or a sub-agent has failed, which its model is told."),
  "agent.recall.started": Nothing.describe("It looks in its memory before its first turn."),
  "agent.recalled": Recalled,
  "agent.store.started": z.object({ output: Json }).describe("It has its answer, and writes it to memory."),
  "agent.stored": Remembered.describe("Its result is in memory, under these ids."),
  "agent.loop.started": Nothing.describe("The folder is being prepared for `until`."),
  "agent.loop.prepared": Preparation.describe("Its protected files are noted, and any worktree is ready."),
  "agent.loop.abandoned": z
    .object({ error: Failure.optional() })
    .describe("It will fail, or be cancelled, once its protected files are back."),
  "agent.round.ended": z.object({ round: z.int(), output: Json }).describe("The model says that it is done."),
  "agent.round.checked": RoundCheck.extend({ round: z.int() }).describe("The command of `until` has run."),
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
