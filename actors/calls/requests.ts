// Putting a request to a person.
import type { Opening } from "../../events/call.ts";
import type { ToolDefinition } from "../../events/definitions.ts";
import { hash } from "../../events/hash.ts";
import { canonical } from "../../events/json.ts";
import type { Moment } from "../effects.ts";

/** A run answers it itself, by waiting for `run.say`. */
export const ASK_USER: ToolDefinition = {
  name: "ask_user",
  description: "Ask the user a question, and wait for the answer. Use it only for what you cannot find out yourself.",
  input: {
    type: "object",
    properties: { question: { type: "string" } },
    required: ["question"],
    additionalProperties: false,
  },
  repeat: "safe",
  readOnly: true,
  mayAsk: false,
  hasCheck: false,
};

export const NO_QUESTION = { code: "invalid", message: `${ASK_USER.name} needs a "question", as text.` };

export function question(call: string, text: string, moment: Moment, timeout?: number): Opening {
  const request = requestId(moment, call, text);
  return { type: "question.asked", data: { request, call, question: text, expiresAt: expiry(timeout, moment) } };
}

export function expiry(timeout: number | undefined, { now }: Moment): number | undefined {
  return timeout === undefined ? undefined : now + timeout;
}

export function expiryOf({ data }: Opening): number | undefined {
  return "expiresAt" in data ? data.expiresAt : undefined;
}

/** Short enough to type, and different for every request, in this run or another. */
export function requestId({ path, now }: Moment, ...particulars: unknown[]): string {
  const seed = canonical([path, now, ...particulars]);
  const digits = [hash(seed), hash(`${hash(seed)}${seed}`)].map((part) => part.toString(36).padStart(4, "0").slice(-4));
  return `q${digits.join("")}`;
}
