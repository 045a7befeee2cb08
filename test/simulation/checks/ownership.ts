import assert from "node:assert/strict";
import { childOf } from "../../../events/address.ts";
import { isEnding } from "../../../events/run.ts";
import { isTombstone } from "../../../infra/log/port.ts";
import type { World } from "../world.ts";

/** All of an actor's running calls were started by the host that the log names as its owner. */
export function checkOwners({ journal }: World) {
  const running = new Map<string, Map<string, string | undefined>>();

  for (const { stream, changes, owner } of journal.commits.filter((commit) => !isTombstone(commit))) {
    const calls = running.get(stream) ?? new Map();
    running.set(stream, calls);

    for (const [move, key] of changes) {
      if (move === "start") calls.set(key, owner);
      else if (move !== "stop") calls.delete(key);
    }
    for (const [key, starter] of calls) assert(starter === owner, `${stream} is not owned by the host of ${key}`);
  }
}

/** A stop counts as delivered only once the child is stopping, or has ended. */
export function checkStops({ journal }: World) {
  const stopped = new Set<string>();
  const states = new Map<string, unknown>();

  for (const { stream, changes, state } of journal.commits) {
    states.set(stream, state);

    for (const [move, key] of changes) {
      const child = childOf(stream, key);
      if (move === "stop") stopped.add(child);
      if (move !== "park" || !stopped.has(child) || !states.has(child)) continue;

      assert(states.get(child) === "cancelling" || isEnding(states.get(child)), `${child} was not told to stop`);
    }
  }
}
