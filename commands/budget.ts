import { z } from "zod";
import { Cap, type Shortfall } from "../events/budget.ts";
import type { Typed } from "../events/schemas.ts";

/** `agent` holds one reservation at a time, so a call that may run beside others of its stream gives a name of its own. */
const caller = { agent: z.string(), call: z.string() };

export const budgetCommands = {
  /** `most` is the call's worst case. It takes less, down to `fair`, or to `least` if no other call will free any. */
  "budget.reserve": z.object({
    ...caller,
    host: z.string(),
    caps: z.array(Cap),
    most: z.number(),
    fair: z.number(),
    least: z.number(),
    hasWebhook: z.boolean().optional(),
    /** It will not wait for a cap to be raised, so a shortfall is only answered, and not recorded. */
    givesUp: z.boolean().optional(),
  }),
  /** Without a cost, the reservation is forfeited. */
  "budget.settle": z.object({ ...caller, cost: z.number().optional() }),
  /** That host has gone, so its reservations will never be settled. */
  "budget.forfeit": z.object({ host: z.string() }),
  /** Changes a run's own cap, unless only caps below it have been reached: then it changes those. */
  "budget.change": Cap,
};

export type BudgetCommand = Typed<typeof budgetCommands>;

/** The answer to `budget.reserve`. `holders` are the hosts of calls in flight that may give money back. */
export type Grant = { amount: number } | { shortfall: Shortfall } | { holders: string[] };
