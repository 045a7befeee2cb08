import assert from "node:assert/strict";
import type { Part } from "./part.ts";

const SECONDS = ["04", "05", "07"];
const TICKS = SECONDS.map((second) => ({
  run: `tick-20300101T0000${second}Z`,
  at: Date.parse(`2030-01-01T00:00:${second}Z`),
}));

/** Every host that has this declares it, so it is only in the projects of seeds that draw the part. */
export const SCHEDULED = {
  "workflows/tick.yaml": { schedule: `${SECONDS.join()} 0 0 1 1 * 2030`, steps: { nap: { sleep: "1ms" } } },
};

export const schedule: Part = {
  name: "schedule",
  weight: 3,
  play: ({ world: { journal } }) =>
    journal.until(() => journal.events(/^schedule\.(armed|fell\.due)$/).some(({ data }) => data.next === undefined)),

  /** Each time that falls due starts one run, and none early. Times that were missed together make one. */
  check({ world: { journal } }) {
    const due = journal.events("schedule.fell.due");
    const owed: string[] = [];
    let last = journal.events("schedule.armed")[0]?.at ?? 0;

    for (const { run, at } of TICKS) {
      if (at <= last) continue;

      last = due[owed.length]?.at ?? 0;
      owed.push(run);
      assert(last >= at, `${run} fell due early, or never`);
    }

    const started = journal.events("workflow.started").filter(({ data }) => data.workflow === "tick");
    assert.deepEqual(
      due.map(({ data }) => data.run),
      owed,
      "the times that fell due",
    );
    assert.deepEqual(started.map(({ stream }) => stream).sort(), owed, "the runs that were started");
  },
};
