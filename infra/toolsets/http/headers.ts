// What may stand in a header, or in gRPC's metadata.
import { Problem } from "../../../commands/problem.ts";

export const KEY_HEADER = "Idempotency-Key";

const LONGEST = 8192;

/** The value is never repeated, since it may be a secret. */
export function checkHeader(name: string, value: string): string {
  if (/^[ -~]*$/.test(value) && value.length <= LONGEST) return value;

  throw new Problem("invalid", `The header ${name} must be one line of at most 8,192 plain ASCII characters.`);
}
