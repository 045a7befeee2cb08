import { expect } from "vitest";
import { type CallEvent, isCallEvent, requestsOpenedBy } from "../../events/call.ts";
import { isEnding, RUN_KINDS } from "../../events/run.ts";
import { EMPTY_LEDGER, entriesIn, type Ledger, record } from "../../services/kernel/ledger.ts";
import { createTestTroupe } from "../../services/system/testing.ts";
import { heardIn } from "./model.ts";
import { type Outcome, STRAY_MESSAGE } from "./play.ts";
import type { Scenario } from "./scenario.ts";

/** Time for an unsafe call to end, and too little for any timer of a scenario's. */
const LONGEST_CANCEL = 1000;

/** What holds however a scenario is disturbed. */
export function checkPromises(outcome: Outcome, scenario: Scenario) {
  const { commits, outside, requests } = outcome.world;
  const events = commits.flatMap((commit) => commit.events);

  expect(events.filter(({ type }) => type === "actor.quarantined")).toEqual([]);
  expect(outside.deeds, "an unsafe call ran twice").toEqual([...new Set(outside.deeds)]);
  for (const heard of requests.map(heardIn)) expect(heard, "a message came twice").toEqual([...new Set(heard)]);

  checkNothingIsLeft(outcome);
  scenario.check?.(outcome);
}

export function checkResult({ runs, world, sent }: Outcome, scenario: Scenario) {
  const endings = Object.fromEntries(runs.map(({ id, status, output, error }) => [id, { status, output, error }]));
  const expected = Object.entries(scenario.runs).map(([id, run]) => [id, { output: null, error: null, ...run }]);

  expect(endings).toEqual(Object.fromEntries(expected));
  expect(world.outside.deeds.toSorted()).toEqual((scenario.deeds ?? []).toSorted());
  expect(sent.filter(({ fate }) => fate !== "taken")).toEqual([]);
}

/** A cancel is refused only by a run that is not there, or has ended. */
export function checkCancel({ sent, world }: Outcome) {
  const { command, fate } = sent.find((each) => each.command.type === "run.cancel") ?? {};
  if (fate !== "taken") return expect(fate?.message).toMatch(/already ended|There is no run/);

  const commits = world.commits.filter(({ stream }) => stream === command?.to);
  const asked = commits.find(({ causes }) => causes.some(({ id }) => id === command?.id));

  expect(commits.at(-1)?.state).toBe("cancelled");
  expect((commits.at(-1)?.at ?? 0) - (asked?.at ?? 0), "the time that it took to stop").toBeLessThan(LONGEST_CANCEL);
}

export function checkMessage({ sent, world }: Outcome) {
  const { command, fate } = sent.find((each) => JSON.stringify(each.command.data).includes(STRAY_MESSAGE)) ?? {};
  if (fate !== "taken") return expect(fate?.code).toBe("refused");

  // A run cannot know that its last agent has ended until that has reported.
  const taken = world.commits.findIndex(({ causes }) => causes.some(({ id }) => id === command?.id));
  if (!world.commits.slice(taken).some(({ kind, events }) => kind === "agent" && events.length > 0)) return;

  const isRead = world.requests.some(({ messages }) => JSON.stringify(messages).includes(STRAY_MESSAGE));
  expect(isRead, "a message had a receipt, and no model saw it").toBe(true);
}

function checkNothingIsLeft({ world: { commits } }: Outcome) {
  for (const stream of new Set(commits.map((commit) => commit.stream))) {
    const own = commits.filter((commit) => commit.stream === stream);
    const { kind, state } = own[own.length - 1];
    if (RUN_KINDS.includes(kind)) expect(isEnding(state), `${stream} is left ${state}`).toBe(true);

    const ledger = own.flatMap(({ changes }) => changes).reduce((so, change) => record(so, change, 0, 0), EMPTY_LEDGER);
    expect(keysIn(ledger), `the open effects of ${stream}`).toHaveLength(kind === "schedule" ? 1 : 0);

    const asking = own.flatMap(({ events }) => events).filter(isCallEvent) as CallEvent[];
    const open = asking.reduce((count, event) => count + requestsOpenedBy(event), 0);
    expect(open, `the open requests of ${stream}`).toBe(0);
  }
}

/** A crash may leave a report open that its parent has taken. Only a host that drives all runs closes that. */
function keysIn(ledger: Ledger) {
  const entries = Object.values(ledger).flatMap(entriesIn);
  return entries.filter(({ type }) => type !== "report").map(({ key }) => key);
}

/** Every run, exported and read back, would go as it did. */
export async function checkReplay({ world, runs, exports }: Outcome, dir: string) {
  const troupe = await createTestTroupe({ dir, plugins: world.outside.toolsOn(world.clock) });

  try {
    expect(exports).toHaveLength(runs.length);
    for (const lines of exports)
      expect(await (await troupe.readRecording(lines)).check()).toEqual({ divergence: null, unchecked: 0 });
  } finally {
    await troupe.close();
  }
}
