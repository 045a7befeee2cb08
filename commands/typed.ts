// The types of the commands, from their schemas. No schema is loaded.
import type { z } from "zod";
import type { baseCommands } from "./knowledge.ts";
import type { runCommands, startCommands } from "./public.ts";

type Schemas = typeof startCommands & typeof runCommands & typeof baseCommands;

export type CommandType = keyof Schemas;

/** That of a project's own actor is unknown. */
export type DataOf<Type extends string> = Type extends CommandType ? z.input<Schemas[Type]> : unknown;

/** A command whose `data` is checked by its `type`. */
export type CommandOf<Type extends string> = { type: Type; to: string; id?: string } & (Record<
  never,
  never
> extends DataOf<Type>
  ? { data?: DataOf<Type> }
  : { data: DataOf<Type> });
