import type { Command } from "commander";

export function addMcpCommand(_troupe: Command, _exit: (status: number) => void): void {}
