import { expect } from "vitest";
import { Cap } from "../../../events/budget.ts";
import type { Outcome } from "../simulate.ts";
import { DOLLARS_A_TOKEN } from "../workload.ts";

/** No model is asked for more than was reserved, and no reservation takes a run past its cap. */
export function checkBudgets({ world: { heard, allowedTokens } }: Outcome) {
  const budgets = new Map<string, { cap: number; counted: number; held: Map<unknown, number> }>();
  let reserved = 0;

  for (const { stream, type, data } of heard.filter((event) => event.type.startsWith("budget."))) {
    const budget = budgets.get(stream) ?? { cap: 0, counted: 0, held: new Map() };
    budgets.set(stream, budget);

    if (type === "budget.opened" || type === "budget.changed") budget.cap = Cap.parse(data).cap;
    if (type === "budget.settled") budget.counted += data.cost - budget.held.get(data.agent);
    if (type !== "budget.reserved") continue;

    budget.held.set(data.agent, data.amount);
    budget.counted += data.amount;
    reserved += data.amount;
    expect(budget.counted, `what ${stream} has counted`).toBeLessThanOrEqual(budget.cap + 1e-9);
  }

  expect(allowedTokens * DOLLARS_A_TOKEN, "what models were allowed, against reservations").toBeLessThanOrEqual(
    reserved + 1e-9,
  );
}
