import type { Outcome } from "../../commands/letter.ts";
import { type Asking, keyOf, type RecordedCall } from "./record.ts";

/** By tool and arguments, the recorded calls that had them, oldest first. */
export type Stock = ReadonlyMap<string, readonly RecordedCall[]>;

/** The records are those of a run and of the runs that it was forked from. A later one adds only what it did more. */
export function stockOf(...records: RecordedCall[][]): Stock {
  const stock = new Map<string, RecordedCall[]>();

  for (const record of records) {
    const counts = new Map<string, number>();

    for (const call of record) {
      const key = keyOf(call);
      const [equals, count] = [stock.get(key) ?? [], (counts.get(key) ?? 0) + 1];

      counts.set(key, count);
      if (count > equals.length) equals.push(call);
      stock.set(key, equals);
    }
  }
  return stock;
}

/** Each recorded call answers once. A test that is run again after a fix must not be told what it said before. */
export class Loans {
  /** By tool and arguments: for each place that has asked, the index of the call that it was lent. */
  readonly #lent = new Map<string, Map<string, number>>();

  /** Of equal calls, it prefers the one at the same place. Asking again from one place gives the same one. */
  lend(asking: Asking, stock: Stock): Outcome | undefined {
    const key = keyOf(asking);
    const equals = stock.get(key) ?? [];
    if (equals.length === 0) return undefined;

    const lent = this.#lent.get(key) ?? new Map<string, number>();
    const index = lent.get(asking.place) ?? freeIn(equals, new Set(lent.values()), asking.place);
    if (index < 0) return undefined;

    this.#lent.set(key, lent.set(asking.place, index));
    return equals[index]?.outcome;
  }
}

/** The loans of a fork that has these calls behind it already. */
export function loansAfter(own: RecordedCall[], stock: Stock): Loans {
  const loans = new Loans();

  for (const call of own) if (call.outcome.status !== "unknown") loans.lend(call, stock);
  return loans;
}

function freeIn(equals: readonly RecordedCall[], taken: Set<number>, place: string): number {
  const here = equals.findIndex((call, index) => call.place === place && !taken.has(index));
  return here >= 0 ? here : equals.findIndex((_call, index) => !taken.has(index));
}
