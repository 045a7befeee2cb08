import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type { Run } from "../runs/run.ts";
import type { RunSummary } from "../runs/summary.ts";
import { ownCommand } from "./process.ts";

const POLL = 25;

/** Hands a run to `troupe resume` in the background, and waits until that has taken it up or given up. */
export async function detach(run: Run, dir: string): Promise<RunSummary> {
  const driver = spawn(...ownCommand(["resume", "--", run.id]), { cwd: dir, detached: true, stdio: "ignore" });
  driver.unref();

  for (;;) {
    const hasGone = driver.exitCode !== null || driver.signalCode !== null;
    const summary = await run.summary();
    if (hasGone || summary.status !== "interrupted") return summary;

    await sleep(POLL);
  }
}
