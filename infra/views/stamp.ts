// Beside each checkpoint stands a stamp: what the tables were made from, and their shapes. So tables can be listed
// and dropped by a process that does not have their code.
import type { ViewSchema } from "./port.ts";

export function stampOf({ tables, gatherings }: ViewSchema, source: string): string {
  return JSON.stringify({ source, tables, gatherings });
}

/** An older stamp holds the source alone, and lists nothing. */
export function schemaOf(name: string, stamp: string): ViewSchema {
  const { tables = [], gatherings = [] }: Partial<ViewSchema> = stamp.startsWith("{") ? JSON.parse(stamp) : {};
  return { name, tables, gatherings };
}
