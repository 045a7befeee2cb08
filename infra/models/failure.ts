import { messageOf } from "../../events/failure.ts";
import { type Complaint, complaintIn, type Diagnosis, isErrorBody } from "./complaint.ts";
import { parseObject } from "./parse-object.ts";
import { codeOfStatus, type ModelFailure } from "./port.ts";
import type { Wire } from "./wire.ts";

export const CANCELLED: ModelFailure = { code: "cancelled", message: "The request was cancelled." };

const MOST_CHARACTERS = 500;
/** Anything shorter is a placeholder such as "none", and hiding it would only garble the message. */
const SHORTEST_KEY = 8;

/** Why a request gave no reply, judged by what crossed the wire. `thrown` is what its SDK threw, if anything. */
export function failureOn(wire: Wire, thrown: unknown, diagnose: (complaint: Complaint) => Diagnosis): ModelFailure {
  const { response, baseUrl } = wire;

  if (wire.unreachable) {
    return { code: "connection", message: `Could not reach ${baseUrl}: ${rootCause(wire.unreachable)}` };
  }
  if (!response) {
    const [summary] = messageOf(thrown).split(/:?\s*[\n[{]/);
    return { code: "bad_request", message: `The request could not be sent: ${summary}` };
  }

  const complaint = complaintOn(wire, response);
  if (complaint) return refusal(complaint, response, diagnose(complaint));

  if (wire.overheard.unframed && !response.headers.get("content-type")?.includes("text/event-stream")) {
    return { code: "bad_request", message: `${baseUrl} did not answer with a stream. Check the address.` };
  }

  const ending = thrown ? "broke" : "ended";
  return { code: "connection", message: `The stream from ${baseUrl} ${ending} before the reply was finished.` };
}

/** One short line that is safe to log. */
export function presentable(failure: ModelFailure, key: string): ModelFailure {
  const hidden = key.length < SHORTEST_KEY ? failure.message : failure.message.replaceAll(key, "[key]");
  const line = hidden.replace(/[\s\p{Cc}]+/gu, " ").trim();

  return { ...failure, message: line.length > MOST_CHARACTERS ? `${line.slice(0, MOST_CHARACTERS)}…` : line };
}

function complaintOn({ overheard }: Wire, response: Response): Complaint | undefined {
  if (!response.ok) return complaintIn(overheard.errorEvent ?? overheard.unframed, response.status);
  if (overheard.errorEvent !== undefined) return complaintIn(overheard.errorEvent);

  return isErrorBody(parseObject(overheard.unframed)) ? complaintIn(overheard.unframed) : undefined;
}

function refusal({ status, reason }: Complaint, response: Response, diagnosis: Diagnosis): ModelFailure {
  const retryAfter = diagnosis.retryAfter ?? waitAskedBy(response.headers);
  const lead = response.ok ? "The service failed in mid-reply" : `The service answered ${response.status}`;

  return {
    code: diagnosis.code ?? codeOfStatus(status),
    message: `${lead}: ${reason || (!response.ok && response.statusText) || "it gave no reason"}`,
    ...(retryAfter !== undefined && { retryAfter }),
  };
}

function waitAskedBy(headers: Headers): number | undefined {
  const after = headers.get("retry-after") || "none";
  const now = Date.parse(headers.get("date") ?? "") || Date.now();
  const readings = [Number(headers.get("retry-after-ms") || "none"), Number(after) * 1000, Date.parse(after) - now];

  const wait = readings.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

/** `fetch` says only "fetch failed", and keeps the reason in its causes. */
function rootCause(thrown: unknown): string {
  if (thrown instanceof AggregateError) return rootCause(thrown.errors[0]);
  return thrown instanceof Error && thrown.cause ? rootCause(thrown.cause) : messageOf(thrown);
}
