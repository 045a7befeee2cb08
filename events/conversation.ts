import { z } from "zod";
import { callEvents } from "./call.ts";
import { childEvents } from "./child.ts";
import { ConversationDefinition } from "./definitions.ts";
import { Failure } from "./failure.ts";
import { Cancelled, Completed, Failed, MessageQueued, Nothing, Policy, runEvents, Trail } from "./run.ts";
import type { Typed } from "./schemas.ts";
import { shared } from "./sharing.ts";

// A model writes this, and reads these descriptions as part of the schema.
export const Route = z.object({
  reason: z.string().describe("In a few words."),
  next: z.enum(["coder", "summary"]).describe("summary only if the user has nothing more to ask."),
});
export type Route = z.infer<typeof Route>;

export const conversationEvents = {
  "conversation.started": z
    .object({ message: z.string(), definition: shared(ConversationDefinition), policy: Policy })
    .describe("It has begun, with the user's first message."),
  "conversation.scoped": z.object({ scope: z.string() }).describe("The Reasoner has said what the work covers."),
  "conversation.replied": z.object({ text: z.string() }).describe("The user is given this reply."),
  "conversation.routing.started": Nothing.describe("The Router is asked whether there is more to do."),
  "conversation.helper.stopped": Nothing.describe("A cancel has ended the Reasoner, Router or Summariser."),
  "conversation.coder.ended": z
    .object({ error: Failure.optional(), trail: Trail.optional() })
    .describe("The agent that does the work has ended."),
  "conversation.routed": Route.describe("The Router has chosen more work, or the summary."),
  "conversation.completed": Completed,
  "conversation.failed": Failed,
  "conversation.cancelled": Cancelled,
  "message.queued": MessageQueued,
  ...runEvents,
  ...callEvents,
  "child.told": childEvents["child.told"],
};

export type ConversationEvent = Typed<typeof conversationEvents>;
