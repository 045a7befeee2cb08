import { z } from "zod";
import { AgentDefinition } from "./definitions.ts";
import { Failure } from "./failure.ts";
import { Json } from "./json.ts";
import { Reply } from "./model.ts";
import { Completed, Failed, Nothing, Policy, runEvents } from "./run.ts";
import type { Typed } from "./schemas.ts";
import { toolCallEvents } from "./tool-call.ts";

const call = z.string().describe("`TURN.N`: the Nth call in the reply of that turn, which holds its arguments.");
const toolCall = { call, tool: z.string() };

export const agentEvents = {
  "agent.started": z.object({ agent: z.string(), definition: AgentDefinition, policy: Policy }),
  "agent.message.received": z
    .object({ text: z.string(), from: z.enum(["user", "troupe"]) })
    .describe("From `troupe`, it tells the model what was wrong with its last reply."),
  "agent.turn.started": z.object({ turn: z.int() }),
  "agent.replied": Reply.describe("The model's whole reply in one turn, and what it cost."),
  "agent.retry.scheduled": z
    .object({ error: Failure, until: z.number() })
    .describe("The model is asked again at `until`, in milliseconds since 1970."),
  "agent.retry.started": Nothing,
  "agent.tool.requested": z.object(toolCall),
  "agent.tool.completed": z.object({ ...toolCall, output: Json }),
  "agent.tool.failed": z.object({ ...toolCall, error: Failure }),
  "agent.message.processed": z.object({ turns: z.int() }).describe("The user's message has its answer."),
  "agent.completed": Completed,
  "agent.failed": Failed,
  "agent.cancelled": Nothing,
  ...runEvents,
  ...toolCallEvents,
};

export type AgentEvent = Typed<typeof agentEvents>;
