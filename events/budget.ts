import { z } from "zod";
import { WebhookCalled } from "./call.ts";
import type { Typed } from "./schemas.ts";

const account = z.string().describe("The path of the run whose cap it is: empty for the root.");
const agent = z.string().describe("The path of the agent that calls. For vectors, the same as `call`.");
const call = z.string().describe("The effect and the attempt.");

/** A limit in dollars on one run and all below it. */
export const Cap = z.object({ account, cap: z.number() });
export type Cap = z.infer<typeof Cap>;

export const Shortfall = Cap.extend({
  counted: z.number().describe("What has been spent, or may have been."),
  lost: z.number().describe("The part of that for calls that were cut off, each counted at its worst case."),
  needs: z.number().describe("The least that the next call must have."),
});
export type Shortfall = z.infer<typeof Shortfall>;

export const budgetEvents = {
  "budget.opened": Cap.describe("A run with a cap has its first call."),
  "budget.reserved": z
    .object({ agent, call, host: z.string(), accounts: z.array(account), amount: z.number() })
    .describe("The worst case of a call is set aside, in dollars."),
  "budget.settled": z
    .object({ agent, call, cost: z.number() })
    .describe("A call cost this much, and the rest of its reservation is free again."),
  "budget.forfeited": z
    .object({ agent, call })
    .describe("Nobody knows what the call cost, so all its reservation is spent."),
  "budget.reached": z
    .object({ agent, call, shortfall: Shortfall, hasWebhook: z.boolean().optional() })
    .describe("A call was turned down, because too little is left."),
  "budget.changed": Cap.describe("A person has set a new cap."),
  "budget.announced": z
    .object({ refusal: z.int().describe("Which `budget.reached` it answers, counted from 1.") })
    .describe("An agent that was waiting has been told of the new cap."),
  "webhook.called": WebhookCalled,
};

export type BudgetEvent = Typed<typeof budgetEvents>;
