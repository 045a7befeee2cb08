import { expect, it } from "vitest";
import { folder } from "../support/folder.ts";
import { checkBudgets } from "./checks/budget.ts";
import { checkExecutions, checkRecordedSteps, checkResults } from "./checks/calls.ts";
import { checkCommands } from "./checks/commands.ts";
import { checkEndings } from "./checks/endings.ts";
import { checkMessages } from "./checks/messages.ts";
import { checkOwners, checkStops } from "./checks/ownership.ts";
import { checkReplay } from "./checks/replay.ts";
import { checkSchedule } from "./checks/schedule.ts";
import { checkFan, checkPauses } from "./checks/steps.ts";
import { checkSubscriber } from "./checks/subscriber.ts";
import { checkUndo } from "./checks/undo.ts";
import { checkViews } from "./checks/views.ts";
import { simulate } from "./simulate.ts";
import { FILES } from "./workload.ts";

/** `SEEDS=17` runs one seed again, and `SEEDS=1-5000` is a soak. */
const [first, last = first] = (process.env.SEEDS ?? "1-20").split("-").map(Number);
const SEEDS = Array.from({ length: last - first + 1 }, (_, index) => first + index);

const CHECKS = [
  checkSubscriber,
  checkMessages,
  checkUndo,
  checkSchedule,
  checkPauses,
  checkFan,
  checkCommands,
  checkRecordedSteps,
  checkExecutions,
  checkResults,
  checkBudgets,
  checkOwners,
  checkStops,
  checkEndings,
  checkReplay,
  checkViews,
];

it.each(SEEDS)("keeps every promise under the faults of seed %i", async (seed) => {
  await simulate(seed, folder(FILES), async (outcome) => {
    for (const check of CHECKS) await check(outcome);
  });
});

it("gives the same history for the same seed, with takeovers in it", async () => {
  const histories: string[] = [];
  const dir = folder(FILES);

  for (const seed of [1, 1, 2]) {
    await simulate(seed, dir, async ({ commits }) => void histories.push(JSON.stringify(commits)));
  }

  expect(histories[1]).toBe(histories[0]);
  expect(histories[2]).not.toBe(histories[0]);
  expect(histories.join()).toContain('["lose",');
});
