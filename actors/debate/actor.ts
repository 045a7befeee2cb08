import { debateCommands as commands } from "../../commands/debate.ts";
import { debateEvents as events } from "../../events/debate.ts";
import { type Actor, defineActor } from "../define.ts";
import { decide, proceed } from "./decide.ts";
import { effects } from "./effects.ts";
import { machine } from "./machine.ts";

export const debate: Actor = defineActor({ kind: "debate", events, commands, machine }).with({
  keepsInputs: true,
  decide,
  proceed,
  effects,
});
