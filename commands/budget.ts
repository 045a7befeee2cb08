import { z } from "zod";
import { Cap, type Shortfall } from "../events/budget.ts";
import type { Typed } from "../events/schemas.ts";

const caller = { agent: z.string(), call: z.string() };

export const budgetCommands = {
  /** `most` is the call's worst case. It takes less, down to `fair`, or to `least` if no other call will free any. */
  "budget.reserve": z.object({ ...caller, caps: z.array(Cap), most: z.number(), fair: z.number(), least: z.number() }),
  /** Without a cost, the reservation is forfeited. */
  "budget.settle": z.object({ ...caller, cost: z.number().optional() }),
  /** Changes the caps that have been reached at or below a run. If none has, it changes that run's own. */
  "budget.change": Cap,
};

export type BudgetCommand = Typed<typeof budgetCommands>;

/** The answer to `budget.reserve`. With neither field, calls in flight hold the money: ask again. */
export interface Grant {
  amount?: number;
  shortfall?: Shortfall;
}
