import { z } from "zod";

const MOST_ID_CHARACTERS = 200;

export const Id = z
  .string()
  .min(1, "must not be empty")
  .max(MOST_ID_CHARACTERS, `must be at most ${MOST_ID_CHARACTERS} characters`)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, "must not hold control characters")
  // No address could name them.
  .refine((id) => id !== "." && id !== "..", "must be more than dots");

/** The one shape of a command, wherever it comes from. */
export const Command = z.strictObject({
  type: z.string(),
  id: Id.optional().describe("Makes resending safe: a command takes effect once, however often its id is sent."),
  to: Id.describe("The id of a run or an actor."),
  data: z.unknown().default({}),
});
export type Command = z.input<typeof Command>;

/** A command that has been read. */
export type Sent = z.output<typeof Command>;
