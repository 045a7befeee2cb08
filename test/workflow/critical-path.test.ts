import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { sleep } from "../../infra/clock/port.ts";
import { project } from "../support/folder.ts";
import { outsideData } from "../support/outside-data.ts";
import { open, tool } from "../support/troupe.ts";
import { VirtualClock } from "../support/virtual-clock.ts";

type Task = { id: string; needs: string[]; milliseconds: number };

function criticalPath(tasks: Task[]) {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const ends = new Map<string, number>();

  function endOf(id: string): number {
    const { needs, milliseconds } = byId.get(id) as Task;
    if (!ends.has(id)) ends.set(id, Math.max(0, ...needs.map(endOf)) + milliseconds);
    return ends.get(id) as number;
  }

  return Math.max(...tasks.map(({ id }) => endOf(id)));
}

async function timeOf(tasks: Task[]) {
  const clock = new VirtualClock();
  const work = tool("work", { timeout: "10d", run: ({ milliseconds }) => sleep(clock, Number(milliseconds)) });
  const steps = Object.fromEntries(
    tasks.map(({ id, needs, milliseconds }) => [id, { tool: "work", needs, with: { milliseconds } }]),
  );

  const { troupe } = await open(project({ "workflows/w.yaml": { steps } }), { plugins: [work], adapters: { clock } });
  const { status, startedAt, endedAt } = await clock.until((await troupe.start({ workflow: "w" })).result());

  expect(status).toBe("completed");
  return Date.parse(endedAt ?? "") - Date.parse(startedAt);
}

it("finishes in its critical-path time a graph that layer-by-layer scheduling would slow", async () => {
  const tasks = [
    { id: "long", needs: [], milliseconds: 900 },
    { id: "a", needs: [], milliseconds: 100 },
    { id: "b", needs: ["a"], milliseconds: 700 },
    { id: "end", needs: ["long", "b"], milliseconds: 50 },
  ];

  expect([await timeOf(tasks), criticalPath(tasks)]).toEqual([950, 950]);
});

describe.skipIf(!outsideData)("real workflow graphs (needs TROUPE_TEST_DATA)", () => {
  it.each(["blast", "bwa", "epigenomics", "helloworld", "sarek", "seismology"])(
    "%s finishes in its critical-path time",
    async (name) => {
      const lines = readFileSync(join(outsideData ?? "", "data/dags", `${name}.jsonl`), "utf8")
        .trim()
        .split("\n");
      const tasks = lines
        .map((line) => JSON.parse(line))
        .map((task) => ({ ...task, milliseconds: Math.round(task.seconds * 1000) }));

      expect(await timeOf(tasks)).toBe(criticalPath(tasks));
    },
  );
});
