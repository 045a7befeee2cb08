import type { Complaint, Diagnosis } from "../complaint.ts";

export function diagnose({ reason, detail }: Complaint): Diagnosis {
  // It comes as a 429, but the limit is the service's and not the caller's.
  if (/capacity exceeded/i.test(reason)) return { code: "overload" };
  if (/too large for model|maximum context length/i.test(reason)) return { code: "overflow" };

  return detail.type === "rate_limited" ? { code: "rate_limit" } : {};
}
