// Runs a recording again on a real model, in memory, with the recorded tools and people.
import { localBus } from "../../infra/bus/local.ts";
import { intercepted } from "../../infra/bus/port.ts";
import { sleep } from "../../infra/clock/port.ts";
import { systemClock } from "../../infra/clock/system.ts";
import type { History } from "../history/history.ts";
import type { Outline } from "../history/outline.ts";
import { COMMANDS } from "../kernel/host.ts";
import { openingOf } from "../regression/opening.ts";
import { People } from "../regression/people.ts";
import { SkippingClock } from "../regression/skipping-clock.ts";
import { Understudy } from "../regression/understudy.ts";
import type { Run } from "../runs/run.ts";
import type { RunSummary } from "../runs/summary.ts";
import type { InnerOptions } from "./base.ts";
import { isolatedServices } from "./isolated.ts";
import { Troupe } from "./troupe.ts";

/** How often to look whether a run is only sleeping, in milliseconds. */
const GLANCE = 50;

export interface Rehearsal {
  outline: Outline;
  unrecorded: Understudy["unrecorded"];
  /** Its last, which says what it was waiting for if it is unfinished. */
  summary: RunSummary;
}

export async function rehearse(
  history: History,
  wishes: { model?: string; maxCost?: number },
  options: InnerOptions = {},
): Promise<Rehearsal> {
  let understudy: Understudy | undefined;

  const clock = new SkippingClock(systemClock);
  const bus = intercepted(localBus(), (subject, request) => {
    const outcome = understudy?.answer(subject, request);
    return outcome && Promise.resolve(outcome);
  });

  const services = await isolatedServices({ ...options, adapters: { ...options.adapters, bus, clock } });
  const troupe = new Troupe(services, "troupe test");

  try {
    understudy = new Understudy(history, services, services.project);
    const people = new People(history, services);
    const opening = openingOf(history, services);

    await troupe.send({ ...opening, data: { ...opening.data, ...wishes } });
    const run = await troupe.resume(opening.to);

    for (;;) {
      const summary = await restOf(run, clock);
      const reply = people.replyTo(summary.waiting);

      if (!reply) {
        const outline = (await troupe.recording(run.id)).outline();
        const milliseconds = Math.max(0, outline.milliseconds - clock.skipped);
        return { outline: { ...outline, milliseconds }, unrecorded: understudy.unrecorded, summary };
      }
      await bus.request(COMMANDS, { ...reply, command: { ...reply.command, to: run.id } });
    }
  } finally {
    await troupe.close();
  }
}

/** As `result`, but a run that only sleeps is woken at once. */
async function restOf(run: Run, clock: SkippingClock): Promise<RunSummary> {
  const rested = new AbortController();
  const result = run.result().finally(() => rested.abort());
  result.catch(() => {});

  while (!rested.signal.aborted) {
    await sleep(clock, GLANCE, rested.signal);

    const { status, waiting } = await run.summary();
    const times = waiting.flatMap((wait) =>
      wait.kind === "timer" && wait.id !== wait.run ? Date.parse(wait.until) : [],
    );
    if (status === "waiting" && times.length === waiting.length) clock.skipTo(Math.min(...times));
  }
  return result;
}
