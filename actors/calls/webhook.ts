import { WEBHOOK, type WebhookRequest } from "../../commands/webhook.ts";
import type { CallEvent } from "../../events/call.ts";
import type { CallEffect } from "../effects.ts";

type Called = Extract<CallEvent, { type: "webhook.called" }>;

/** Tells the webhook of a wait. It is dropped if the wait ends first, and its failure holds nothing up. */
export function announcement(key: string, call: string, wait: WebhookRequest): CallEffect<unknown, Called> {
  return {
    type: "call",
    key: `${key}:webhook`,
    to: WEBHOOK,
    input: () => wait,
    essence: () => null,
    repeat: "safe",
    isOptional: true,
    settle: (outcome) => [
      { type: "webhook.called", data: { call, error: outcome.status === "failed" ? outcome.error : undefined } },
    ],
  };
}
