import type { Projector } from "../projections/projector.ts";
import { RUNS, type RunRow } from "../projections/runs.ts";
import type { Facts } from "./variables.ts";

const RECENT = 20;

/** How an agent's latest runs went. */
export type TrackRecord = Pick<Facts, "failure_rate" | "recent_runs">;

export const NO_RECORD: TrackRecord = { failure_rate: 0, recent_runs: 0 };

/** A run that was cancelled, or is still going, says nothing about the agent. */
export async function trackRecordOf(agent: string, projector: Projector): Promise<TrackRecord> {
  const latest = (status: RunRow["status"]): Promise<RunRow[]> =>
    projector.select(RUNS, {
      where: { agent, kind: "agent", status },
      orderBy: "position",
      descending: true,
      limit: RECENT,
    });

  await projector.keepUp();
  const ended = (await Promise.all([latest("completed"), latest("failed")])).flat();
  const recent = ended.sort((a, b) => (a.position < b.position ? 1 : -1)).slice(0, RECENT);
  const failures = recent.filter(({ status }) => status === "failed");

  return recent.length > 0 ? { failure_rate: failures.length / recent.length, recent_runs: recent.length } : NO_RECORD;
}
