import { z } from "zod";

/** Why a piece of work failed. `code` is for programs, and `message` for people and models. */
export const Failure = z.object({
  code: z.string(),
  message: z.string(),
  retryAfter: z.number().optional().describe("Milliseconds that the other side asked us to wait."),
});
export type Failure = z.infer<typeof Failure>;

/** Anything can be thrown, not only errors. */
export function messageOf(thrown: unknown): string {
  if (thrown instanceof Error) return thrown.message || thrown.name;
  if (typeof thrown === "string") return thrown;

  try {
    return JSON.stringify(thrown) ?? String(thrown);
  } catch {
    return "a value that cannot be shown";
  }
}
