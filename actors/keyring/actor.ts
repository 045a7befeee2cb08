import { keyringCommands as commands } from "../../commands/keyring.ts";
import { keyringEvents as events } from "../../events/keyring.ts";
import { type Actor, defineActor } from "../define.ts";
import { decide } from "./decide.ts";
import { machine } from "./machine.ts";

export const keyring: Actor = defineActor({ kind: "keyring", events, commands, machine }).with({ decide });
