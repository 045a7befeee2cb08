import { setTimeout as sleep } from "node:timers/promises";
import type { Position } from "../../events/commit.ts";
import type { Run } from "../runs/run.ts";
import type { Troupe } from "../system/troupe.ts";
import type { Feeder } from "./feeder.ts";
import { type Display, openDisplay } from "./progress/display.ts";
import { Notices } from "./progress/notices.ts";
import { Prompter } from "./prompter.ts";
import { describeWait } from "./terminal/waits.ts";

/** A host that leaves writes nothing to the log, so what the run lacks is asked this often. */
const LOOK_EVERY = 1000;

interface Options {
  /** When this command began. */
  since: Date;
  signal: AbortSignal;
  troupe: Pick<Troupe, "isInCluster" | "outages">;
  feeder?: Feeder;
}

/** Shows a run's progress until it ends, or needs a person who is not at the terminal. It rejects on an abort. */
export async function watch(run: Run, { since, signal, troupe, feeder }: Options): Promise<{ lastReply?: string }> {
  const display = openDisplay();
  const prompter = process.stdin.isTTY && process.stderr.isTTY ? new Prompter(run, display) : undefined;
  const notices = new Notices();
  const over = new AbortController();
  let after: Position | undefined;

  async function follow(until: "rest" | "end", stop: AbortSignal): Promise<void> {
    for await (const event of run.events({ after, until, signal: stop })) {
      after = event.position;
      const isNew = event.at >= since.toISOString();

      for (const line of notices.from(event, isNew)) display.note(line);
      display.event(event, isNew);
      prompter?.notice(event, isNew);
    }
  }

  async function isFed(by: Feeder): Promise<boolean> {
    const resume = display.pause();
    return by.feed(run, signal).finally(resume);
  }

  try {
    void showDeltas(run, display, over.signal);
    showHoldUps(run, troupe, display, over.signal).catch(() => {});

    // With somebody to ask, a request is no reason to stop.
    if (prompter && !(await run.summary()).waiting.some(({ kind }) => kind === "budget")) {
      await follow("end", AbortSignal.any([signal, prompter.left])).catch((error: unknown) => {
        if (error !== prompter.left.reason) throw error;
      });
    }
    do await follow("rest", signal);
    while (feeder && (await isFed(feeder)));

    return { lastReply: (prompter ?? feeder)?.lastReply };
  } finally {
    over.abort();
    await prompter?.close();
    display.close();
  }
}

async function showDeltas(run: Run, display: Display, signal: AbortSignal): Promise<void> {
  for await (const delta of run.deltas({ until: "end", signal })) display.delta(delta);
}

async function showHoldUps(run: Run, troupe: Options["troupe"], display: Display, signal: AbortSignal): Promise<void> {
  let missingHosts: string[] = [];
  let isAsking = false;

  async function ask(): Promise<void> {
    isAsking = true;
    const { waiting = [] } = (await run.summary().catch(() => undefined)) ?? {};
    missingHosts = waiting.filter(({ kind }) => kind === "host").map(describeWait);
    isAsking = false;
  }

  for (;;) {
    // It is not waited for, since it hangs while the database is away.
    if (troupe.isInCluster && !isAsking) void ask();

    await sleep(LOOK_EVERY, undefined, { signal });
    display.remark(troupe.outages.length > 0 ? troupe.outages : missingHosts);
  }
}
