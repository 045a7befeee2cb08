// Making the tables costs more than most seeds do, so views are emptied and used again.
import type { Views } from "../../infra/views/port.ts";
import { openSqliteViews } from "../../infra/views/sqlite.ts";
import { CORE } from "../../services/projections/core.ts";

const made: Views[] = [];
let lent = 0;

export function emptyViews(): Views {
  if (lent === made.length) made.push(Object.assign(openSqliteViews(":memory:"), { close: async () => {} }));
  return made[lent++] as Views;
}

export async function takeBackViews() {
  for (; lent > 0; lent--) await made[lent - 1]?.reset(CORE);
}
