import assert from "node:assert/strict";
import type { World } from "../world.ts";

/** By the clock of the host that ends it, a sleep or the wait before a retry is short only if its workflow is stopping. */
export function checkPauses({ journal }: World) {
  const pauses = new Map<string, number>();
  const stopping = new Set<string>();

  for (const { stream, type, data, at } of journal.events<{ step: string; until: number }>(/^(workflow|cancel)\./)) {
    const step = `${stream} ${data.step}`;

    if (type === "cancel.requested" || type === "workflow.step.failed") stopping.add(stream);
    if (type === "workflow.step.paused") pauses.set(step, data.until);
    if (type === "workflow.step.woke" && !stopping.has(stream)) {
      assert(at >= (pauses.get(step) ?? Number.NaN), `${step} woke early`);
    }
  }
}
