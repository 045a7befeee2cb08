import { expect } from "vitest";
import type { Outcome } from "../simulate.ts";
import { TICKS } from "../workload.ts";

/** Each time that falls due starts one run, and none early. Times that were missed together make one. */
export function checkSchedule({ world: { heard } }: Outcome) {
  const due = heard.filter(({ type }) => type === "schedule.fell.due");
  const started = heard.filter(({ type, data }) => type === "workflow.started" && data.workflow === "tick");

  const owed: string[] = [];
  let last = "";
  for (const { run, at } of TICKS) {
    if (at <= last) continue;

    last = due[owed.length]?.at ?? "";
    owed.push(run);
    expect(last >= at, `${run} fell due at its time, or later`).toBe(true);
  }

  expect(
    due.map(({ data }) => data.run),
    "the times that fell due",
  ).toEqual(owed);
  expect(started.map(({ stream }) => stream).sort(), "the runs that were started").toEqual(owed);
}
