import { expect } from "vitest";
import type { Outcome } from "../simulate.ts";

/** In the calm, everything finishes: no run, child or timer is left, and nothing was quarantined. */
export function checkEndings({ world, commits }: Outcome) {
  const last = new Map(commits.map((commit) => [commit.stream, commit]));

  expect(world.heard.filter(({ type }) => type === "actor.quarantined")).toEqual([]);

  for (const { stream, kind, state, wake } of last.values()) {
    expect(wake, `${stream} still has work`).toBeUndefined();
    if (!["counter", "provider", "budget", "breaker", "schedule", "memory"].includes(kind)) {
      expect(["completed", "failed", "cancelled", "done"], stream).toContain(state);
    }
  }

  for (const run of world.runs) {
    const wasFailedByPerson = world.heard.some(
      ({ correlationId, data }) => correlationId === run && data.as === "failed",
    );
    if (!wasFailedByPerson && !world.cancelled.has(run)) expect(last.get(run)?.state, run).toBe("completed");

    const wasCancelled = world.heard.some(({ stream, type }) => stream === run && type === "cancel.requested");
    expect(last.get(run)?.state === "cancelled", `${run} was cancelled`).toBe(wasCancelled);
  }

  const alarm = commits.filter(({ stream }) => stream === "errand:alarm");
  expect((alarm.at(-1)?.at ?? 0) - alarm[0].at, "the timer's wait").toBeGreaterThanOrEqual(4000);
}
