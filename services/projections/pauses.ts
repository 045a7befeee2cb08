import { childOf, rootOf } from "../../events/address.ts";
import type { BareEvent } from "../../events/envelope.ts";
import type { TableShape } from "../../infra/views/port.ts";
import { onlyFor, type RowFold } from "./projection.ts";
import { runEventsOf } from "./run-events.ts";

/** A step of a workflow that sleeps, or waits to be tried again. */
export interface PauseRow {
  id: string;
  root: string;
  run: string;
  kind: "timer" | "cooldown";
  until: number;
  reason: string;
  status: "open" | "over";
}

export const PAUSES: TableShape<PauseRow> = {
  name: "pauses",
  columns: { root: "text", run: "text", kind: "text", until: "integer", reason: "text", status: "text" },
  indexes: [["root", "status"]],
};

const isOfPause = ({ type }: BareEvent): boolean => type === "workflow.step.paused" || type === "workflow.step.woke";

export const foldPauses: RowFold = onlyFor(isOfPause, async (commit, rows) => {
  const { stream: run } = commit;

  for (const { type, data } of runEventsOf(commit)) {
    if (type === "workflow.step.paused") {
      const { step, until, reason, isCooldown } = data;
      const kind = isCooldown ? "cooldown" : "timer";
      rows.put(PAUSES, {
        id: childOf(run, step),
        root: rootOf(run),
        run,
        kind,
        until: Math.ceil(until),
        reason,
        status: "open",
      });
    }

    const row = type === "workflow.step.woke" && (await rows.get(PAUSES, childOf(run, data.step)));
    if (row) rows.put(PAUSES, { ...row, status: "over" });
  }
});
