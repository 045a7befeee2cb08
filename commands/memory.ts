import { z } from "zod";
import type { Cap } from "../events/budget.ts";
import { JsonObject } from "../events/json.ts";
import { memoryEvents, Note } from "../events/memory.ts";
import { isTooDeep, nestedPast } from "./nesting.ts";

export const LONGEST_NOTE = 4000;

export const memoryCommands = { "memory.keep": memoryEvents["memory.added"], "memory.drop": z.object({}) };

/** What a run asks of a host of knowledge. The subject is the run's own, so no request can name another. */
export const RECALL = "memory:recall";
export const REMEMBER = "memory:remember";

export interface RecallRequest {
  query: string;
  agent?: string;
  /** How many of each kind, of those that bear on the query. */
  kinds: Partial<Record<Note["kind"], number>>;
  caps?: Cap[];
}

export interface RememberRequest {
  notes: Omit<Note, "subject" | "run">[];
  caps?: Cap[];
}

export const RECALL_TOOL = "memory_recall";
export const ADD_TOOL = "memory_add";

const metadata = JsonObject.refine((given) => !isTooDeep(given), { error: nestedPast(), abort: true })
  .refine((given) => JSON.stringify(given).length <= LONGEST_NOTE, `must be at most ${LONGEST_NOTE} characters`)
  .optional();

export const NewNote = z.strictObject({
  text: z.string().regex(/\S/, "must not be empty").max(LONGEST_NOTE, `must be at most ${LONGEST_NOTE} characters`),
  kind: z.enum(["note", "lesson"]).default("note"),
  metadata,
});

export const MemoryScope = z.strictObject({
  subject: z.string().min(1).max(200).optional(),
  agent: z.string().min(1).max(200).optional(),
  kind: Note.shape.kind.optional(),
  metadata: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean()], "must be text, a number, true or false"))
    .optional(),
});
export type MemoryScope = z.infer<typeof MemoryScope>;

export const Recollection = MemoryScope.extend({
  query: z.string().max(10_000).optional(),
  limit: z.int().min(1).max(10_000).default(20),
});
export type Recollection = z.output<typeof Recollection>;

/** What the library and the command line ask of a host of knowledge. */
export const MEMORY = "memory:tend";

export type MemoryRequest =
  | { action: "add"; note: Note; key: string }
  | { action: "recall" | "list"; asked: Recollection }
  | { action: "remove"; scope: MemoryScope; ids: string[] }
  | { action: "clear"; scope: MemoryScope };
