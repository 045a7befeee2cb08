// Whether a command is queued for a host, or committed by the process that has it.
import type { Command } from "../../commands/command.ts";
import type { Receipt } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { isForAnyRun } from "../../commands/public.ts";
import type { Bus } from "../../infra/bus/port.ts";
import { COMMANDS } from "../kernel/host.ts";
import type { Courier } from "./courier.ts";

/** An answer or a cancel needs no definitions and no slot, so it need not wait for a host. */
export function needsHost(command: Command): boolean {
  return !isForAnyRun(command?.type);
}

/** In a cluster, a refusal is announced as a host's would be. */
export async function commitHere(
  command: Command,
  from: string,
  { bus, courier }: { bus: Bus; courier: Courier | undefined },
): Promise<Receipt> {
  try {
    return await bus.request<Receipt>(COMMANDS, { command, from });
  } catch (error) {
    throw courier && error instanceof Problem ? courier.refuse(command, error) : error;
  }
}
