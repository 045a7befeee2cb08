// A host may hear that its start is in the log only after others have taken it for dead, and a person has found
// no trace of the call and asked for it again. To begin it then would repeat it.
import { isRecent } from "../../infra/clock/port.ts";
import type { Host } from "./host.ts";
import type { Image } from "./image.ts";
import type { Entry } from "./ledger.ts";
import { commitsOf } from "./replay.ts";

/** A host stops starting calls this long before others would suspect it. */
const LATE_AFTER = 1000;

export function isLate({ clock }: Host, { type, startedAt }: Entry): boolean {
  return type === "unsafe" && !isRecent(startedAt, clock.now(), LATE_AFTER);
}

/** Whether no later commit has touched a call. Without an answer from the log, that is not known to be so. */
export async function stillStands({ log }: Host, { stream, version }: Image, { key }: Entry): Promise<boolean> {
  try {
    for await (const { changes } of commitsOf(log, stream, version)) {
      if (changes.some((change) => change[1] === key)) return false;
    }
    return true;
  } catch {
    return false;
  }
}
