import type { Command } from "commander";

export function addErasureCommands(_troupe: Command, _exit: (status: number) => void): void {}
