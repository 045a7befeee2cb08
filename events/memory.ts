import { z } from "zod";
import { JsonObject } from "./json.ts";
import { PackedVectors } from "./passage.ts";
import type { Typed } from "./schemas.ts";

/** One thing that is remembered. */
export const Note = z.object({
  kind: z.enum(["note", "result", "run", "lesson"]),
  text: z.string(),
  about: z.string().optional().describe("The task or goal that it came from, by which it is found too."),
  subject: z
    .string()
    .optional()
    .describe("Only runs of this subject recall it. Without one, only runs that have none."),
  agent: z.string().optional().describe("Only this agent recalls it. Without one, any may."),
  run: z.string().optional(),
  metadata: JsonObject.optional(),
});
export type Note = z.infer<typeof Note>;

export const Memory = Note.extend({ id: z.string(), at: z.string().describe("When it was added, in ISO 8601.") });
export type Memory = z.infer<typeof Memory>;

export const memoryEvents = {
  "memory.added": Note.extend({ embedded: z.object({ space: z.string(), vectors: PackedVectors }).optional() }),
  "memory.removed": Note.pick({ subject: true }),
};

export type MemoryEvent = Typed<typeof memoryEvents>;

/** What a run records of its own use of memory. */
export const Recalled = z
  .object({ memories: z.array(Memory), warning: z.string().optional() })
  .describe("What it was reminded of, which its model sees as quoted data.");
export type Recalled = z.infer<typeof Recalled>;

export const Remembered = z.object({ ids: z.array(z.string()), warning: z.string().optional() });
export type Remembered = z.infer<typeof Remembered>;
