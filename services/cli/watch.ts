import type { Position } from "../../events/commit.ts";
import type { Run } from "../runs/run.ts";
import { type Display, openDisplay } from "./progress/display.ts";
import { Prompter } from "./prompter.ts";

/**
 * Shows a run's progress until it ends, or needs a person who is not at the terminal. `since` is when this
 * command began. It rejects if `signal` aborts.
 */
export async function watch(run: Run, since: Date, signal: AbortSignal): Promise<void> {
  const display = openDisplay();
  const prompter = process.stdin.isTTY && process.stderr.isTTY ? new Prompter(run, display) : undefined;
  const over = new AbortController();
  let after: Position | undefined;

  async function follow(until: "rest" | "end", stop: AbortSignal): Promise<void> {
    for await (const event of run.events({ after, until, signal: stop })) {
      after = event.position;
      display.event(event, event.at >= since.toISOString());
      prompter?.notice(event);
    }
  }

  try {
    void showDeltas(run, display, over.signal);

    // With somebody to ask, a request is no reason to stop.
    if (prompter) {
      await follow("end", AbortSignal.any([signal, prompter.left])).catch((error: unknown) => {
        if (error !== prompter.left.reason) throw error;
      });
    }
    await follow("rest", signal);
  } finally {
    over.abort();
    await prompter?.close();
    display.close();
  }
}

async function showDeltas(run: Run, display: Display, signal: AbortSignal): Promise<void> {
  for await (const delta of run.deltas({ until: "end", signal })) display.delta(delta);
}
