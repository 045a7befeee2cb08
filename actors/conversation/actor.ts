import { conversationCommands as commands } from "../../commands/conversation.ts";
import { conversationEvents as events } from "../../events/conversation.ts";
import { type Actor, defineActor } from "../define.ts";
import { decide, proceed } from "./decide.ts";
import { effects } from "./effects.ts";
import { machine } from "./machine.ts";

export const conversation: Actor = defineActor({ kind: "conversation", events, commands, machine }).with({
  keepsInputs: true,
  decide,
  proceed,
  effects,
});
