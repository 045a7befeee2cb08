import { diagnosisCommands as commands } from "../../commands/diagnosis.ts";
import { diagnosisEvents as events } from "../../events/diagnosis.ts";
import { type Actor, defineActor } from "../define.ts";
import { decide, proceed } from "./decide.ts";
import { effects } from "./effects.ts";
import { machine } from "./machine.ts";

export const diagnosis: Actor = defineActor({ kind: "diagnosis", events, commands, machine }).with({
  keepsInputs: true,
  decide,
  proceed,
  effects,
});
