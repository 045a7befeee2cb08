import assert from "node:assert/strict";
import { budgetOf } from "../../../events/address.ts";
import type { World } from "../world.ts";

const ROUNDING = 1e-9;

type Entry = { account: string; cap: number; call: string; amount: number; cost: number };

/** No model is asked for more than has been reserved, no run is billed past its cap, and no call is counted twice. */
export function checkBudgets({ journal, bills }: World) {
  for (const root of new Set(bills.map((bill) => bill.root))) {
    const entries = journal.events<Entry>(/^budget\./, budgetOf(root));
    const own = bills.filter((bill) => bill.root === root);

    for (const [place, { after }] of own.entries()) {
      const { cap, reserved } = booksOf(entries.filter(({ index }) => index < after));
      const soFar = own.slice(0, place + 1);

      assert(sum(soFar.map(({ most }) => most)) <= reserved + ROUNDING, `${root} asked for more than it had reserved`);
      assert(sum(soFar.map(({ cost }) => cost)) <= cap + ROUNDING, `${root} was billed past its cap`);
    }
    assert(sum(own.map(({ cost }) => cost)) <= booksOf(entries).counted + ROUNDING, `${root} has a bill off its books`);
  }
}

/** A cap may be set lower than it was, so this gives the highest that there has been. */
function booksOf(entries: { stream: string; type: string; data: Entry }[]) {
  const books = { cap: 0, reserved: 0, counted: 0 };
  const held = new Map<string, number>();
  let cap = 0;

  for (const { stream, type, data } of entries) {
    if (/opened|changed/.test(type) && data.account === "") cap = data.cap;
    books.cap = Math.max(books.cap, cap);

    if (type === "budget.reserved") {
      held.set(data.call, data.amount);
      books.reserved += data.amount;
      books.counted += data.amount;
      assert(books.counted <= cap + ROUNDING, `${stream} reserved past its cap`);
    }

    if (type === "budget.settled") books.counted += data.cost - (held.get(data.call) ?? 0);
    if (/settled|forfeited/.test(type)) assert(held.delete(data.call), `${stream} closed ${data.call} twice`);
  }
  return books;
}

function sum(amounts: number[]) {
  return amounts.reduce((total, amount) => total + amount, 0);
}
