import { expect } from "vitest";
import type { Outcome } from "../simulate.ts";
import { TRIP } from "../workload.ts";

/** One undo takes back the calls that were recorded, newest first, and no others. */
export function checkUndo({ world: { heard, runs, executions } }: Outcome) {
  if (!runs.includes(TRIP)) return;

  const steps = heard.filter(({ stream, type }) => stream === TRIP && type === "workflow.step.completed");
  const owed = steps.map(({ data }) => `undo ${data.output}`).reverse();
  const undos = heard.filter(({ type }) => type === "undo.started");
  expect(undos, "the undos").toHaveLength(1);

  const doings: { input: { label: string } }[] = undos[0].data.doings;
  expect(
    doings.map(({ input }) => `undo ${input.label}`),
    "what the undo set out to do",
  ).toEqual(owed);

  const made = executions.flatMap(({ label }) => (label.startsWith("undo ") ? label : []));
  const recorded = heard.flatMap(({ type, data }) => (type === "undo.call.completed" ? owed[data.call - 1] : []));
  expect(owed, "a call was undone that had no result").toEqual(expect.arrayContaining(made));
  expect(made, "an undo was recorded and never made").toEqual(expect.arrayContaining(recorded));
}
