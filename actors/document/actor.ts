import { documentCommands as commands } from "../../commands/knowledge.ts";
import { documentEvents as events } from "../../events/document.ts";
import { type Actor, defineActor } from "../define.ts";
import { decide, proceed } from "./decide.ts";
import { effects } from "./effects.ts";
import { machine } from "./machine.ts";

export const document: Actor = defineActor({ kind: "document", events, commands, machine }).with({
  decide,
  proceed,
  effects,
});
