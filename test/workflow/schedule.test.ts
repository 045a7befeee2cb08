import { expect, it } from "vitest";
import { project, write } from "../support/folder.ts";
import { open } from "../support/troupe.ts";
import { settle, VirtualClock } from "../support/virtual-clock.ts";
import { echo, say } from "./stage.ts";

const every = (cron: string | undefined) => ({
  "workflows/tick.yaml": { schedule: cron && { cron, input: { n: 1 } }, steps: { a: say("{{ input.n }}") } },
});

function timetable(cron: string) {
  const dir = project(every(cron));
  const clock = new VirtualClock();

  async function host(drives: "all" | "own" = "all") {
    const system = await open(dir, { drives, plugins: [echo], adapters: { clock } });
    await settle();
    return { ...system, ids: async () => (await system.troupe.runs()).map(({ id }) => id).reverse() };
  }
  return { dir, clock, host };
}

it("starts each run once, however many hosts there are", async () => {
  const { clock, host } = timetable("*/5 * * * * *");
  const [{ troupe, ids }] = [await host(), await host()];
  await clock.advance(11_000);

  expect(await ids()).toEqual(["tick-20300101T000005Z", "tick-20300101T000010Z"]);
  expect((await troupe.runs())[0]).toMatchObject({ status: "completed", output: { a: 1 } });
});

it("makes one late run of all that were missed, and only on a host", async () => {
  const { clock, host } = timetable("0 * * * *");
  await (await host()).crash();
  await clock.advance(5.5 * 3_600_000, 0);

  expect(await (await host("own")).ids()).toEqual([]);

  const { ids, troupe } = await host();
  await clock.advance(1000);
  expect(await ids()).toEqual(["tick-20300101T010000Z"]);
  expect((await troupe.state<{ next: number }>("schedule", "tick"))?.context.next).toBe(Date.UTC(2030, 0, 1, 6));
});

it.each([
  ["is taken out", every(undefined), "disarmed"],
  ["is in a file that has broken", { "workflows/tick.yaml": "steps: [" }, "armed"],
])("when the schedule %s, the next host leaves it as it should", async (_case, files, value) => {
  const { dir, host } = timetable("0 9 * * *");
  await (await host()).crash();
  write(dir, files);

  expect((await (await host()).troupe.state("schedule", "tick"))?.value).toBe(value);
});
