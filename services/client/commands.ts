// The types of the commands, from their schemas. No schema is loaded.
import type { z } from "zod";
import type { baseCommands } from "../../commands/knowledge.ts";
import type { runCommands, startCommands } from "../../commands/public.ts";
import type { Accepted } from "../../commands/reply.ts";
import { type Connection, randomId } from "./connection.ts";

type Schemas = typeof startCommands & typeof runCommands & typeof baseCommands;

export type CommandType = keyof Schemas;

/** That of a project's own actor is unknown. */
export type DataOf<Type extends string> = Type extends CommandType ? z.input<Schemas[Type]> : unknown;

export type CommandOf<Type extends string> = { type: Type; to: string; id?: string } & (Record<
  never,
  never
> extends DataOf<Type>
  ? { data?: DataOf<Type> }
  : { data: DataOf<Type> });

/** It gets an id here, which makes it safe to send again. */
export function send(
  connection: Connection,
  { id = randomId(), ...command }: { type: string; to: string; id?: string; data?: unknown },
  signal?: AbortSignal,
): Promise<Accepted> {
  return connection.json("api/commands", { method: "POST", body: { id, ...command }, signal });
}
