import type { Accepted } from "../../commands/reply.ts";
import { type Connection, randomId } from "./connection.ts";

/** It gets an id here, which makes it safe to send again. */
export function send(
  connection: Connection,
  { id = randomId(), ...command }: { type: string; to: string; id?: string; data?: unknown },
  signal?: AbortSignal,
): Promise<Accepted> {
  return connection.json("api/commands", { method: "POST", body: { id, ...command }, signal });
}
