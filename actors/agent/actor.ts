import { agentCommands as commands } from "../../commands/agent.ts";
import { agentEvents as events } from "../../events/agent.ts";
import { type Actor, defineActor } from "../define.ts";
import { decide, proceed } from "./decide.ts";
import { effects } from "./effects.ts";
import { machine } from "./machine.ts";

export const agent: Actor = defineActor({ kind: "agent", events, commands, machine }).with({
  keepsInputs: true,
  decide,
  proceed,
  effects,
});
