import { z } from "zod";
import { Failure } from "./failure.ts";
import { Json, JsonObject } from "./json.ts";
import type { Typed } from "./schemas.ts";

const call = z.string();
const request = z.string();
const by = z.string().optional().describe("The sender of the answer.");
const role = z.string().optional().describe("Only those who have this role may answer.");
const expiresAt = z.number().optional().describe("Milliseconds since 1970.");

export const WebhookCalled = z
  .object({ call, error: Failure.optional() })
  .describe("The webhook has been told of a wait, or could not be.");

/** What can befall a call between its start and its result, in a run of any kind. */
export const callEvents = {
  "approval.waived": z
    .object({ call, approved: z.boolean(), role })
    .describe('Nobody need be asked. `approved` means that an earlier "always" covers it.'),
  "approval.requested": z
    .object({
      request,
      call,
      tool: z.string().optional().describe("Absent for the approval step of a workflow."),
      input: Json,
      reason: z.string(),
      scope: z
        .string()
        .optional()
        .describe('What an answer of "always" would cover. Without it, each call must be approved by itself.'),
      role,
      expiresAt,
    })
    .describe("A call or a step waits for a person. Answer with `run.approve` or `run.deny`."),
  "approval.granted": z
    .object({
      request,
      call,
      always: z.boolean(),
      edit: JsonObject.optional().describe("Fields that replace those of the input."),
      by,
    })
    .describe("A person has let it go ahead."),
  "approval.denied": z.object({ request, call, reason: z.string().optional(), by }),

  "question.asked": z
    .object({ request, call, question: z.string(), expiresAt })
    .describe("The run waits for a person's words. Answer with `run.say`.")
    .describe("A person has turned it down."),
  "question.answered": z.object({ request, call, by }),

  "request.expired": z
    .object({ request, call })
    .describe("A person has answered.")
    .describe("Nobody answered in time."),
  "request.withdrawn": z.object({ request, call }).describe("The run is stopping, and needs no answer."),

  "outcome.lost": z
    .object({ call })
    .describe("The call may or may not have happened, and the tool's own `check` is being asked."),
  "outcome.unknown": z
    .object({
      request,
      call,
      tool: z.string(),
      input: Json,
      role,
      reason: z.string().optional().describe("What went wrong, if the tool could say."),
    })
    .describe("Only a person can say whether the call happened. Answer with `run.resolve`."),
  "outcome.resolved": z.object({ request, call, as: z.enum(["done", "retry", "failed"]), by }),

  "webhook.called": WebhookCalled.describe("An unknown outcome has been settled."),
};

export type CallEvent = Typed<typeof callEvents>;

export function isCallEvent<Event extends { type: string }>(event: Event): event is Event & CallEvent {
  return Object.hasOwn(callEvents, event.type);
}

/** Each event that puts a request to a person, and the kind of wait that it begins. */
const OPENINGS = {
  "approval.requested": "approval",
  "question.asked": "message",
  "outcome.unknown": "unknown",
} as const;

export type RequestKind = (typeof OPENINGS)[keyof typeof OPENINGS];
export type Opening = Extract<CallEvent, { type: keyof typeof OPENINGS }>;

export function opensRequest(event: { type: string }): event is Opening {
  return Object.hasOwn(OPENINGS, event.type);
}

export function kindOfRequest({ type }: Opening): RequestKind {
  return OPENINGS[type];
}

/** How an event changes the number of open requests. */
export function requestsOpenedBy(event: { type: string; data: object }): number {
  if (opensRequest(event)) return 1;
  return "request" in event.data ? -1 : 0;
}
