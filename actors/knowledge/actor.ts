import { knowledgeCommands as commands } from "../../commands/knowledge.ts";
import { knowledgeEvents as events } from "../../events/knowledge.ts";
import { type Actor, defineActor } from "../define.ts";
import { decide } from "./decide.ts";
import { effects } from "./effects.ts";
import { machine } from "./machine.ts";
import { proceed } from "./proceed.ts";

export const knowledge: Actor = defineActor({ kind: "knowledge", events, commands, machine }).with({
  decide,
  proceed,
  effects,
});
