import { Command, type Sent } from "../../../commands/command.ts";
import { Accepted } from "../../../commands/reply.ts";
import { commitHere, needsHost } from "../../cluster/route.ts";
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

async function deliver(command: Sent, from: string, parts: Parts): Promise<Accepted> {
  if (parts.courier && needsHost(command)) return parts.courier.offer(command, from);
  return { status: "committed", ...(await commitHere(command, from, parts)) };
}
