import type { Shortfall } from "../events/budget.ts";
import type { Opening } from "../events/call.ts";

/** The bus subject that tells the project's webhook of a wait. */
export const WEBHOOK = "webhook";

/** The event that began the wait. */
export type WebhookRequest = Opening | { type: "budget.reached"; data: Shortfall };
