import { undoCommands as commands } from "../../commands/undo.ts";
import { undoEvents as events } from "../../events/undo.ts";
import { type Actor, defineActor } from "../define.ts";
import { decide, proceed } from "./decide.ts";
import { effects } from "./effects.ts";
import { machine } from "./machine.ts";

export const undo: Actor = defineActor({ kind: "undo", events, commands, machine }).with({
  keepsInputs: true,
  decide,
  proceed,
  effects,
});
