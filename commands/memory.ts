import { z } from "zod";
import type { Cap } from "../events/budget.ts";
import { memoryEvents, type Note } from "../events/memory.ts";
import type { Typed } from "../events/schemas.ts";

export const LONGEST_NOTE = 4000;

export const memoryCommands = { "memory.keep": memoryEvents["memory.added"], "memory.drop": z.object({}) };
export type MemoryCommand = Typed<typeof memoryCommands>;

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
