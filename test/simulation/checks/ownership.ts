import { expect } from "vitest";
import { childOf } from "../../../events/address.ts";
import type { Outcome } from "../simulate.ts";

/** All of an actor's running calls were started by the host that the log names as its owner. */
export function checkOwners({ commits }: Outcome) {
  const running = new Map<string, Map<string, string | undefined>>();

  for (const { stream, changes, owner } of commits) {
    const calls = running.get(stream) ?? new Map();
    running.set(stream, calls);

    for (const [move, key] of changes) {
      if (move === "start") calls.set(key, owner);
      else if (move !== "stop") calls.delete(key);
    }
    for (const [key, starter] of calls) expect(starter, `the host of ${key} in ${stream}`).toBe(owner);
  }
}

/** A stop counts as delivered only once the child is stopping, or has ended. */
export function checkStops({ commits }: Outcome) {
  const stopped = new Set<string>();
  const states = new Map<string, unknown>();

  for (const { stream, changes, state } of commits) {
    states.set(stream, state);

    for (const [move, key] of changes) {
      const child = childOf(stream, key);
      if (move === "stop") stopped.add(child);

      if (move === "park" && stopped.has(child) && states.has(child)) {
        expect(["cancelling", "cancelled", "completed", "failed"], child).toContain(states.get(child));
      }
    }
  }
}
