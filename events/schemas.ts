import type { z } from "zod";

/** Turns an event's data from one version into the next. It must be pure. */
export type Upcaster = (data: never) => unknown;

export interface Versioned<Schema extends z.ZodType = z.ZodType> {
  schema: Schema;
  upcasters: readonly Upcaster[];
}

/** An event whose shape has changed. The first upcaster reads version 1, and the last gives `schema`. */
export function versioned<Schema extends z.ZodType>(schema: Schema, ...upcasters: Upcaster[]): Versioned<Schema> {
  return { schema, upcasters };
}

/** The schema of each type's `data`, for events or for commands. */
export type Schemas = Record<string, z.ZodType | Versioned>;

type DataOf<Entry> = z.output<Entry extends Versioned<infer Schema> ? Schema : Entry>;

/** The union of `{ type, data }` that a set of schemas describes. */
export type Typed<Set extends Schemas> = {
  [Type in keyof Set & string]: { type: Type; data: DataOf<Set[Type]> };
}[keyof Set & string];

/** An event as a machine receives it: with the time of its commit, in milliseconds. */
export type EventOf<Set extends Schemas> = Typed<Set> & { at: number };

export function lookUp(schemas: Schemas, type: string): Versioned | undefined {
  const entry = Object.hasOwn(schemas, type) ? schemas[type] : undefined;
  return entry && ("upcasters" in entry ? entry : { schema: entry, upcasters: [] });
}
