import { expect } from "vitest";
import type { Outcome } from "../simulate.ts";
import { BATCH, ITEMS } from "../workload.ts";

/** A sleep, or the wait before a retry, ends early only when its workflow is stopping. */
export function checkPauses({ world: { heard } }: Outcome) {
  const pauses = new Map<string, number>();
  const stopping = new Set<string>();

  for (const { stream, type, data, at } of heard) {
    const step = `${stream} ${data.step}`;

    if (type === "cancel.requested" || type === "workflow.step.failed") stopping.add(stream);
    if (type === "workflow.step.paused") pauses.set(step, data.until);
    if (type === "workflow.step.woke" && !stopping.has(stream)) {
      expect(Date.parse(at), `when ${step} woke`).toBeGreaterThanOrEqual(pauses.get(step) ?? Number.NaN);
    }
  }
}

/** No item is paid before its approval, and the outputs of a fan keep the order of its items. */
export function checkFan({ world: { heard, executions } }: Outcome) {
  const own = heard.filter(({ stream }) => stream === BATCH);
  const labels = ITEMS.map((item) => `${BATCH} ${item}`);

  if (executions.some(({ label }) => labels.includes(label))) {
    expect(own.map(({ type }) => type)).toContain("approval.granted");
  }

  const ending = own.find(({ type }) => type === "workflow.completed");
  if (ending) expect(ending.data.output, "the outputs of the fan").toEqual(labels);
}
