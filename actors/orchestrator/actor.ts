import { orchestratorCommands as commands } from "../../commands/orchestrator.ts";
import { orchestratorEvents as events } from "../../events/orchestrator.ts";
import { type Actor, defineActor } from "../define.ts";
import { decide, proceed } from "./decide.ts";
import { effects } from "./effects.ts";
import { machine } from "./machine.ts";

export const orchestrator: Actor = defineActor({ kind: "orchestrator", events, commands, machine }).with({
  keepsInputs: true,
  decide,
  proceed,
  effects,
});
