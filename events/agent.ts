import { z } from "zod";
import { AgentDefinition } from "./definitions.ts";
import { Failure } from "./failure.ts";
import { Json } from "./json.ts";
import { Reply } from "./model.ts";
import { Completed, Failed, Nothing, Policy, runEvents } from "./run.ts";
import type { Typed } from "./schemas.ts";
import { toolCallEvents } from "./tool-call.ts";

/** `call` is `TURN.N`: the Nth call in the reply of that turn, which holds its arguments. */
const toolCall = { call: z.string(), tool: z.string() };

export const agentEvents = {
  "agent.started": z.object({ agent: z.string(), definition: AgentDefinition, policy: Policy }),
  /** From `troupe`, it tells the model what was wrong with its last reply. */
  "agent.message.received": z.object({ text: z.string(), from: z.enum(["user", "troupe"]) }),
  "agent.turn.started": z.object({ turn: z.int() }),
  "agent.replied": Reply,
  "agent.retry.scheduled": z.object({ error: Failure, until: z.number() }),
  "agent.retry.started": Nothing,
  "agent.tool.requested": z.object(toolCall),
  "agent.tool.completed": z.object({ ...toolCall, output: Json }),
  "agent.tool.failed": z.object({ ...toolCall, error: Failure }),
  /** The user's message has its answer. */
  "agent.message.processed": z.object({ turns: z.int() }),
  "agent.completed": Completed,
  "agent.failed": Failed,
  "agent.cancelled": Nothing,
  ...runEvents,
  ...toolCallEvents,
};

export type AgentEvent = Typed<typeof agentEvents>;
