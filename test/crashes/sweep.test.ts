import { describe, expect, it, type TestContext } from "vitest";
import { project } from "../support/folder.ts";
import { checkCancel, checkMessage, checkPromises, checkReplay, checkResult } from "./checks.ts";
import { type Disturbance, type Outcome, play } from "./play.ts";
import type { Scenario } from "./scenario.ts";
import { AGENTS } from "./scenarios/agents.ts";
import { CONVERSATIONS } from "./scenarios/conversations.ts";
import { DEBATES } from "./scenarios/debates.ts";
import { DIAGNOSES } from "./scenarios/diagnoses.ts";
import { SERVICES } from "./scenarios/services.ts";
import { WORKFLOWS } from "./scenarios/workflows.ts";

/** `STRIDE=1` disturbs every commit, in every way. */
const STRIDE = Number(process.env.STRIDE ?? 11);
const IS_SOAK = STRIDE === 1;

const SCENARIOS = [...WORKFLOWS, ...AGENTS, ...DIAGNOSES, ...CONVERSATIONS, ...DEBATES, ...SERVICES];

interface Sweep extends Omit<Disturbance, "at"> {
  title: string;
  check(outcome: Outcome, scenario: Scenario): void;
  isForSoak?: boolean;
}

const SWEEPS: Sweep[] = [
  { title: "ends the same after a crash that follows a commit", crash: "after", check: checkResult },
  { title: "ends the same after a crash that loses a commit", crash: "before", check: checkResult, isForSoak: true },
  { title: "stops whole on a cancel", send: "cancel", check: checkCancel },
  {
    title: "stops whole on a cancel after a crash",
    crash: "after",
    send: "cancel",
    check: checkCancel,
    isForSoak: true,
  },
  { title: "ends the same after two crashes", crash: "after", isRepeated: true, check: checkResult, isForSoak: true },
  { title: "comes to an end when a child is cancelled", send: "cancel child", check() {}, isForSoak: true },
  { title: "shows a model any message that it takes", send: "message", check: checkMessage },
];

describe.each(SCENARIOS.map((scenario) => [scenario.name, scenario] as const))("%s", (_name, scenario) => {
  let length: Promise<number> | undefined;

  async function countCommits(context: TestContext) {
    const dir = project(scenario.files, context.onTestFinished);
    const outcome = await play(scenario, dir);

    checkPromises(outcome, scenario);
    checkResult(outcome, scenario);
    await checkReplay(outcome, dir);
    return outcome.world.appends;
  }

  const sweeps = SWEEPS.filter(
    ({ isForSoak, send }) => (IS_SOAK || !isForSoak) && (send !== "message" || scenario.takesMessages),
  );

  it.for(sweeps.map((sweep) => [sweep.title, sweep] as const))("%s", async ([, sweep], context) => {
    length ??= countCommits(context);
    const commits = await length;
    const failures: string[] = [];

    // Each sweep begins at another commit, so that together they touch more of them.
    for (let at = 1 + ((SWEEPS.indexOf(sweep) + 1) % Math.min(STRIDE, commits)); at <= commits; at += STRIDE) {
      const dir = project(scenario.files);
      const outcome = await play(scenario, dir, { ...sweep, at });

      try {
        checkPromises(outcome, scenario);
        sweep.check(outcome, scenario);
        if (IS_SOAK) await checkReplay(outcome, dir);
      } catch (error) {
        failures.push(`at commit ${at} of ${commits}: ${(error as Error).message}`);
      }
    }

    expect(failures).toEqual([]);
  });
});
