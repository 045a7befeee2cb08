import { budgetCommands as commands } from "../../commands/budget.ts";
import { budgetEvents as events } from "../../events/budget.ts";
import { type Actor, defineActor } from "../define.ts";
import { answer, decide } from "./decide.ts";
import { effects } from "./effects.ts";
import { machine } from "./machine.ts";

export const budget: Actor = defineActor({ kind: "budget", events, commands, machine }).with({
  keepsInputs: true,
  decide,
  answer,
  effects,
});
