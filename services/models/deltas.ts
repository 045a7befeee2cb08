import { z } from "zod";
import { addresseeOf } from "../../events/address.ts";

export const Delta = z
  .object({
    stream: z.string(),
    effect: z.string().describe("The call that it belongs to. A new effect or attempt starts the text again."),
    attempt: z.int(),
    type: z.enum(["text", "thinking"]),
    offset: z.int().describe("How many UTF-16 code units of this type came before it, so that a gap can be seen."),
    text: z.string(),
  })
  .describe("A piece of a reply that is still being written. It is not in the log: the committed reply replaces it.");
export type Delta = z.infer<typeof Delta>;

export const ALL_DELTAS = "deltas:";

/** The bus topic that carries the deltas of the tree that a stream is in. */
export function deltasOf(stream: string): string {
  return ALL_DELTAS + addresseeOf(stream);
}
