// Why a user's query gets no answer, in the same words for both databases.
import { Problem } from "../../commands/problem.ts";
import { formatDuration } from "../../events/duration.ts";
import type { Limits } from "./port.ts";

export function wrongQuery(reason: string): Problem {
  return new Problem("invalid", `The query failed: ${reason.replace(/\.$/, "")}. "troupe sql" lists the tables.`);
}

export function overLimit(limit: keyof Limits, { rows, bytes, milliseconds }: Limits): Problem {
  const excess = {
    rows: `gives more than ${rows.toLocaleString("en")} rows`,
    bytes: `gives more than ${Math.round(bytes / 2 ** 20)} MiB`,
    milliseconds: `took more than ${formatDuration(milliseconds)}`,
  };
  return new Problem("refused", `The query ${excess[limit]}. Narrow it with WHERE or LIMIT.`);
}
