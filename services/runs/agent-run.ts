import type { Line } from "../projections/messages.ts";
import type { RunRow } from "../projections/runs.ts";

/** The view's own bookkeeping, which may change in any release. */
type Private = "copied" | "open_requests" | "open_pauses" | "shortfall" | "retry" | "position";

/** A row of `agent_runs`. */
export type AgentRun = Omit<RunRow, Private> & { conversation: Line[] };

export function agentRunOf(row: RunRow, conversation: Line[]): AgentRun {
  const { copied, open_requests, open_pauses, shortfall, retry, position, ...promised } = row;
  return { ...promised, conversation };
}
