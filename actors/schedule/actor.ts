import { scheduleCommands as commands } from "../../commands/schedule.ts";
import { scheduleEvents as events } from "../../events/schedule.ts";
import { type Actor, defineActor } from "../define.ts";
import { decide } from "./decide.ts";
import { effects } from "./effects.ts";
import { machine } from "./machine.ts";

export const schedule: Actor = defineActor({ kind: "schedule", events, commands, machine }).with({
  decide,
  effects,
});
