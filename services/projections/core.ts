import type { WakeIndex } from "../kernel/sweep.ts";
import { ACTORS, foldActors } from "./actors.ts";
import { CALLS, foldCalls, OPEN_CALLS } from "./calls.ts";
import { DOCUMENTS, foldDocuments } from "./documents.ts";
import { foldLateMemories } from "./late-memories.ts";
import { foldMessages, MESSAGES } from "./messages.ts";
import { foldPauses, PAUSES } from "./pauses.ts";
import type { Projection } from "./projection.ts";
import type { Projector } from "./projector.ts";
import { foldReadings, READINGS } from "./readings.ts";
import { foldRequests, REQUESTS } from "./requests.ts";
import { foldBudgets, foldRuns, RUNS } from "./runs.ts";

/** These share a checkpoint, because a run's status is read from several of them at once. */
export const CORE: Projection = {
  name: "core",
  version: 11,
  tables: [ACTORS, RUNS, MESSAGES, REQUESTS, PAUSES, DOCUMENTS, READINGS, CALLS, OPEN_CALLS],
  gatherings: [
    {
      name: "agent_runs",
      table: RUNS.name,
      column: "conversation",
      from: { table: MESSAGES.name, by: "run", order: "version", value: "message" },
    },
  ],
  folds: [
    foldActors,
    foldRuns,
    foldBudgets,
    foldMessages,
    foldRequests,
    foldPauses,
    foldDocuments,
    foldReadings,
    foldCalls,
    foldLateMemories,
  ],
};

export function wakeIndexOf(projector: Projector): WakeIndex {
  return {
    async dueBy(time) {
      await projector.keepUp();
      const rows = await projector.select(ACTORS, { where: { wake: { atMost: time } }, orderBy: "updated_at" });

      return rows.map(({ id, kind, version, owner, needs }) => ({
        stream: id,
        kind,
        version,
        owner: owner ?? undefined,
        needs: needs ?? [],
      }));
    },
  };
}
