import type { z } from "zod";

const marked = new WeakSet<z.ZodType>();

/** Marks a definition's schema, whose output is plain JSON that nobody changes. Equal ones may then be one object. */
export function shared<Schema extends z.ZodType>(schema: Schema): Schema {
  marked.add(schema);
  return schema;
}

/** Whether an event's schema has such a `definition`. */
export function sharesDefinition(schema: z.ZodType): boolean {
  return marked.has((schema as z.ZodObject).shape?.definition);
}
