import { isObject, type Json, type JsonObject } from "../../../events/json.ts";
import type { Complaint, Diagnosis } from "../complaint.ts";

/** The estimate may be low, and a prompt that takes nearly a whole minute's tokens would seldom get through. */
const MOST_OF_A_MINUTE = 0.9;

export function diagnose({ status, reason, detail }: Complaint, likelyTokens = 0): Diagnosis {
  const details = objects(detail.details);

  // A bad key is a 400.
  if (details.some((each) => each.reason === "API_KEY_INVALID")) return { code: "auth" };
  if (/input token count.*exceeds|payload size exceeds/i.test(reason)) return { code: "overflow" };
  if (status !== 429) return {};

  // Every 429 speaks of quota, but one that is counted by the minute is soon back.
  const violations = details.flatMap((each) => objects(each.violations));
  const spent = violations.some(({ quotaId }) => String(quotaId).includes("PerDay")) || /limit: 0\b/.test(reason);
  if (spent) return { code: "quota" };

  const neverFits = violations.some((violation) => likelyTokens > MOST_OF_A_MINUTE * tokensPerMinute(violation));
  return neverFits ? { code: "overflow" } : { code: "rate_limit", retryAfter: retryDelay(details) };
}

function tokensPerMinute({ quotaId, quotaValue }: JsonObject): number {
  return (/InputTokens.*PerMinute/.test(String(quotaId)) && Number(quotaValue)) || Number.POSITIVE_INFINITY;
}

function retryDelay(details: JsonObject[]): number | undefined {
  const seconds = Number.parseFloat(String(details.find((each) => each.retryDelay)?.retryDelay));
  return Number.isFinite(seconds) ? Math.ceil(seconds * 1000) : undefined;
}

function objects(list: Json | undefined): JsonObject[] {
  return Array.isArray(list) ? list.filter(isObject) : [];
}
