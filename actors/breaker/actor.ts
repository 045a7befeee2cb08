import { breakerCommands as commands } from "../../commands/breaker.ts";
import { breakerEvents as events } from "../../events/breaker.ts";
import { type Actor, defineActor } from "../define.ts";
import { answer, decide } from "./decide.ts";
import { machine } from "./machine.ts";

export const breaker: Actor = defineActor({ kind: "breaker", events, commands, machine }).with({ decide, answer });
