import { hasRun } from "../../actors/calls/deeds.ts";
import type { Doing } from "../../events/undo.ts";
import { readHistory } from "../history/history.ts";
import { movesIn } from "../history/moves.ts";
import { toolCallsEndedBy } from "../history/tool-calls.ts";
import { idempotencyKey } from "../kernel/deliveries.ts";
import type { Ports } from "../kernel/host.ts";

export type DoingParts = Pick<Ports, "log" | "decoder" | "actors">;

/** The finished calls of a run and its children that may have changed something, oldest first. */
export async function doingsOf(top: string, parts: DoingParts): Promise<Doing[]> {
  const doings: Doing[] = [];

  for (const move of movesIn(await readHistory(top, parts), parts)) {
    const actor = { stream: move.commit.stream, birth: move.before.birth || move.commit.id };

    for (const { id, tool, input, output, error, workspace, isBorrowed } of toolCallsEndedBy(move)) {
      if (tool.readOnly || isBorrowed || !hasRun(error)) continue;

      const obstacle = error && "Its result could not be recorded.";
      doings.push({ key: idempotencyKey(actor, id), tool: tool.name, input, output, workspace, obstacle });
    }
  }
  return doings;
}
