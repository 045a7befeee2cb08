import { workflowCommands as commands } from "../../commands/workflow.ts";
import { workflowEvents as events } from "../../events/workflow.ts";
import { type Actor, defineActor } from "../define.ts";
import { decide, proceed } from "./decide.ts";
import { effects } from "./effects.ts";
import { machine } from "./machine.ts";

export const workflow: Actor = defineActor({ kind: "workflow", events, commands, machine }).with({
  keepsInputs: true,
  decide,
  proceed,
  effects,
});
