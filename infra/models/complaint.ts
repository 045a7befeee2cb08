import type { ModelFailureCode } from "../../commands/model.ts";
import { isObject, type Json, type JsonObject } from "../../events/json.ts";
import { parseObject } from "./parse-object.ts";

/** An error in the service's own words, from an error response or from the middle of a stream. */
export interface Complaint {
  /** Absent for an error in mid-stream that names no status. */
  status?: number;
  /** Empty if the service gave none that a person could read. */
  reason: string;
  detail: JsonObject;
}

/** What a provider's own conventions add to a complaint's status. */
export interface Diagnosis {
  code?: ModelFailureCode;
  retryAfter?: number;
}

export function isErrorBody(body: JsonObject | undefined): body is JsonObject {
  return Boolean(body?.error) || body?.object === "error";
}

export function complaintIn(text: string, status?: number): Complaint {
  const body = parseObject(text);
  if (!body) return { status, reason: /^\s*[<{[]/.test(text) ? "" : text.trim(), detail: {} };

  const detail = isObject(body.error) ? body.error : body;
  const named = typeof detail.code === "number" && detail.code >= 400 && detail.code < 600 ? detail.code : undefined;
  return { status: status ?? named, reason: reasonIn(body), detail };
}

/** Services and their proxies nest the sentence in many ways, even as JSON within a string. */
function reasonIn(value: Json | undefined): string {
  if (Array.isArray(value)) return value.map(reasonIn).join("; ");

  if (typeof value === "string") {
    const nested = parseObject(value);
    return nested ? reasonIn(nested) : value;
  }

  if (!isObject(value)) return "";

  const place = Array.isArray(value.loc) ? `${value.loc.join(".")}: ` : "";
  return place + reasonIn(value.message ?? value.error ?? value.detail ?? value.msg);
}
