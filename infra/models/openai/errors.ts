import type { Complaint, Diagnosis } from "../complaint.ts";

const OVERFLOW = /context_length_exceeded|exceed_context_size|maximum context length|prompt (is )?too long/i;
/** It comes as a rate limit, but this request alone is more than a minute allows. */
const NEVER_FITS = /request too large.*tokens per min/i;

export function diagnose({ reason, detail }: Complaint): Diagnosis {
  const said = `${detail.type} ${detail.code} ${reason}`;

  if (OVERFLOW.test(said) || NEVER_FITS.test(said)) return { code: "overflow" };
  if (said.includes("insufficient_quota")) return { code: "quota" };
  if (said.includes("rate_limit_exceeded")) return { code: "rate_limit" };

  // llama.cpp answers 500 to tools when it was started without this flag. Waiting will not help.
  return said.includes("--jinja") ? { code: "bad_request" } : {};
}
