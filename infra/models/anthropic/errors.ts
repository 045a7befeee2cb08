import type { ModelFailureCode } from "../../../commands/model.ts";
import { isObject } from "../../../events/json.ts";
import type { Complaint, Diagnosis } from "../complaint.ts";

/** An error in mid-stream has a type, and no status. */
const TYPES = new Map<unknown, ModelFailureCode>([
  ["authentication_error", "auth"],
  ["permission_error", "auth"],
  ["billing_error", "quota"],
  ["rate_limit_error", "rate_limit"],
  ["invalid_request_error", "bad_request"],
]);

export function diagnose({ status, reason, detail }: Complaint): Diagnosis {
  const capped = isObject(detail.details) && detail.details.error_code === "enforced_spend_limit_reached";

  if (capped || /credit balance|specified .*usage limits|spend limit/i.test(reason)) return { code: "quota" };
  if (/prompt is too long|exceed context limit/i.test(reason)) return { code: "overflow" };
  return status === undefined ? { code: TYPES.get(detail.type) } : {};
}
