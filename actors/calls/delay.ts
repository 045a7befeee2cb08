import type { Table } from "../table.ts";
import { expiryOf } from "./requests.ts";
import type { Call } from "./state.ts";

/** With each open request's expiry put off. */
export function delayedCalls(calls: Table<Call>, by: number): Table<Call> {
  return calls.entries().reduce((table, [id, { request }]) => {
    const expiry = request && expiryOf(request);
    if (!request || expiry === undefined) return table;

    return table.update(id, {
      request: { ...request, data: { ...request.data, expiresAt: expiry + by } } as Call["request"],
    });
  }, calls);
}
