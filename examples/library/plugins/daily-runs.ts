import { defineProjection } from "troupe";

export default defineProjection({
  name: "daily_runs",
  version: 1,
  tables: { daily_runs: { runs: "integer" } },
  events: ["workflow.completed"],

  async fold({ at, isCopy }, { daily_runs }) {
    if (isCopy) return;

    const day = at.slice(0, 10);
    daily_runs.put({ id: day, runs: ((await daily_runs.get(day))?.runs ?? 0) + 1 });
  },
});
