import { messageOf } from "../../events/failure.ts";
import { rootCause } from "../servers/causes.ts";
import { type Complaint, complaintIn, type Diagnosis, isErrorBody } from "./complaint.ts";
import { parseObject } from "./parse-object.ts";
import { codeOfStatus, type ModelFailure } from "./port.ts";
import type { Wire } from "./wire.ts";

type Diagnose = (complaint: Complaint) => Diagnosis;

const MOST_CHARACTERS = 500;
/** Anything shorter is a placeholder such as "none", and hiding it would only garble the message. */
const SHORTEST_KEY = 8;

/** Checked here because the errors that a request gives for these quote the key or the password. */
export function flawIn(address: string, key: string, keyless = false): ModelFailure | undefined {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    return { code: "bad_request", message: "The service's address is not an http or https URL." };
  }
  if (/[^ -~]/.test(key)) {
    return { code: "auth", message: "The API key holds a line break or another character that no key has." };
  }

  return key || keyless ? undefined : { code: "auth", message: "No API key is set." };
}

/** Why a request gave no reply, judged by what crossed the wire. `thrown` is what its SDK threw, if anything. */
export function failureOn(wire: Wire, thrown: unknown, diagnose: Diagnose): ModelFailure {
  return plainFailureOn(wire, thrown, diagnose) ?? brokenStream(wire, thrown);
}

/** Undefined if the service answered, and did not complain. */
export function plainFailureOn(wire: Wire, thrown: unknown, diagnose: Diagnose): ModelFailure | undefined {
  const { response, baseUrl } = wire;

  if (wire.unreachable) {
    return { code: "connection", message: `Could not reach ${baseUrl}: ${rootCause(wire.unreachable)}` };
  }
  if (!response) {
    const [summary] = messageOf(thrown).split(/:?\s*[\n[{]/);
    return { code: "bad_request", message: `The request could not be sent: ${summary}` };
  }

  if (wire.excess && response.ok) {
    return { code: "bad_request", message: `The reply from ${baseUrl} is over the limit of ${wire.excess}.` };
  }

  const complaint = complaintOn(wire, response);
  return complaint && refusal(complaint, response, diagnose(complaint));
}

function brokenStream({ response, overheard, baseUrl }: Wire, thrown: unknown): ModelFailure {
  if (overheard.unframed && !response?.headers.get("content-type")?.includes("text/event-stream")) {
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
