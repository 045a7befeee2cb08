import { CANCELLED, failed, type Outcome } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import type { FileListing, Reading, SiteListing } from "../../commands/reading.ts";
import { messageOf } from "../../events/failure.ts";
import type { Json } from "../../events/json.ts";

/** Whatever the work does, the answer is an outcome and never an error. */
export async function outcomeOf(
  work: Promise<FileListing | SiteListing | Reading | Outcome[]>,
  signal: AbortSignal,
): Promise<Outcome> {
  try {
    return { status: "done", value: (await work) as Json };
  } catch (error) {
    if (signal.aborted) return CANCELLED;
    return failed(error instanceof Problem ? error.code : "storage", messageOf(error));
  }
}
