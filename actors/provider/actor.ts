import { providerCommands as commands } from "../../commands/provider.ts";
import { providerEvents as events } from "../../events/provider.ts";
import { type Actor, defineActor } from "../define.ts";
import { answer, decide } from "./decide.ts";
import { machine } from "./machine.ts";

export const provider: Actor = defineActor({ kind: "provider", events, commands, machine }).with({ decide, answer });
