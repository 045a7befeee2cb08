// The time between a run and its fork passes for neither. All that is counted from a moment is moved on by it.
import { expiryOf } from "../calls/requests.ts";
import type { Call } from "../calls/state.ts";
import type { Table } from "../table.ts";
import type { Child } from "./children.ts";

export function delayedCalls(calls: Table<Call>, by: number): Table<Call> {
  return calls.entries().reduce((table, [id, { request }]) => {
    const expiry = request && expiryOf(request);
    if (!request || expiry === undefined) return table;

    return table.update(id, {
      request: { ...request, data: { ...request.data, expiresAt: expiry + by } } as Call["request"],
    });
  }, calls);
}

export function delayedChildren(children: Table<Child>, by: number): Table<Child> {
  return children
    .entries()
    .reduce(
      (table, [id, { deadline }]) => (deadline === undefined ? table : table.update(id, { deadline: deadline + by })),
      children,
    );
}
