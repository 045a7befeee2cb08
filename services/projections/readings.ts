import { SEARCH_TOOL } from "../../commands/knowledge.ts";
import { childOf, rootOf } from "../../events/address.ts";
import type { BareEvent } from "../../events/envelope.ts";
import { isObject, type Json } from "../../events/json.ts";
import type { TableShape } from "../../infra/views/port.ts";
import { onlyFor, type RowFold } from "./projection.ts";
import { runEventsOf } from "./run-events.ts";

/** A run was given a passage of a document. */
export interface ReadingRow {
  id: string;
  base: string | null;
  source: string | null;
  root: string;
  run: string;
  read_at: number;
}

export const READINGS: TableShape<ReadingRow> = {
  name: "readings",
  columns: { base: "text", source: "text", root: "text", run: "text", read_at: "integer" },
  indexes: [["base", "source"], ["root"]],
};

/** A step's result does not name its tool, so a search leaves a row without a document as it starts. */
export const foldReadings: RowFold = onlyFor(isOfSearch, async (commit, rows) => {
  const { stream: run, at } = commit;
  const reader = { root: rootOf(run), run, read_at: at };

  for (const { type, data } of runEventsOf(commit)) {
    if (type === "workflow.step.started" && data.tool === SEARCH_TOOL) {
      rows.put(READINGS, { ...reader, id: childOf(run, data.step), base: null, source: null });
    }
    if (type !== "agent.tool.completed" && type !== "workflow.step.completed") continue;

    const passages = passagesIn(data.output);
    if (passages.length === 0) continue;

    const isSearch = "tool" in data ? data.tool === SEARCH_TOOL : await rows.get(READINGS, childOf(run, data.step));
    for (const { base, source } of isSearch ? passages : []) {
      rows.put(READINGS, { ...reader, id: JSON.stringify([base, source, run]), base, source });
    }
  }
});

function isOfSearch({ data }: BareEvent): boolean {
  return data.tool === SEARCH_TOOL || passagesIn(data.output as Json).length > 0;
}

function passagesIn(output: Json): { base: string; source: string }[] {
  return isObject(output) && Array.isArray(output.passages) ? (output.passages as never) : [];
}
