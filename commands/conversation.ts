import { z } from "zod";
import { conversationEvents } from "../events/conversation.ts";
import type { Typed } from "../events/schemas.ts";
import { cancelCommands, signedCommands, startOptions, Text } from "./run.ts";

/** `conversation.start` as anyone may send it. With the project's definitions added, it becomes `conversation.launch`. */
export const StartConversation = z
  .strictObject({
    message: Text,
    agent: z.string().optional().describe("One of the project's agents, in place of the Coder."),
    ...startOptions,
  })
  .describe("Starts a conversation, which pauses after each reply until `run.say` gives it the next message.");

export const conversationCommands = {
  "conversation.launch": conversationEvents["conversation.started"],
  /** From its coder: a reply, and how many messages it has taken since its task. */
  "conversation.hear": z.object({ text: z.string(), heard: z.int() }),
  "run.say": signedCommands["run.say"],
  ...cancelCommands,
};

export type ConversationCommand = Typed<typeof conversationCommands>;
