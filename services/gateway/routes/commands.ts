import { Command, type Sent } from "../../../commands/command.ts";
import type { Receipt } from "../../../commands/letter.ts";
import { Problem } from "../../../commands/problem.ts";
import { isForAnyRun } from "../../../commands/public.ts";
import { Accepted } from "../../../commands/reply.ts";
import { COMMANDS } from "../../kernel/host.ts";
import { json } from "../http/failures.ts";
import type { Parts } from "../parts.ts";
import { type Route, route } from "../route.ts";

export const sendCommand: Route = route({
  name: "sendCommand",
  method: "POST",
  path: "/api/commands",
  summary: "Sends a command. The role that it needs depends on its type.",
  audience: "scoped",
  body: Command,
  answer: Accepted,
  statuses: { 200: "It is in the log.", 202: "It is queued for a host. Send the same id again for its receipt." },

  async handle({ caller, body: command }, parts) {
    await parts.warden.permit(caller, command);

    const accepted = await deliver(command, caller.name, parts);
    return json(accepted, accepted.status === "queued" ? 202 : 200);
  },
});

async function deliver(command: Sent, from: string, { sender, bus }: Parts): Promise<Accepted> {
  // An answer or a cancel needs no definitions and no slot, so it need not wait for a host.
  if (sender && !isForAnyRun(command.type)) return sender.offer(command, from);

  try {
    return { status: "committed", ...(await bus.request<Receipt>(COMMANDS, { command, from })) };
  } catch (error) {
    throw sender && error instanceof Problem ? sender.refuse(command, error) : error;
  }
}
