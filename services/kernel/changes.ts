import type { Change } from "../../events/commit.ts";
import type { Image } from "./image.ts";
import { type Entry, entryOf } from "./ledger.ts";
import { type AnyEffect, printOf, typeOf } from "./wanted.ts";

export const REPORT = "$report";

/** The effect that a decision answers. One whose outcome is unknown may stay open; any other must close. */
export interface Settled {
  key: string;
  mayStay: boolean;
}

/** How the open effects must change to match a new state. It throws if that would lose or repeat work. */
export function changesBetween(before: Image, after: Image, settled: Settled | undefined): Change[] {
  const changes: Change[] = [];

  for (const key of after.wanted.effects.changedSince(before.wanted.effects)) {
    const entry = entryOf(before.ledger, key);
    const effect = after.wanted.effects.get(key);

    if (effect) {
      changes.push(...changesTo(effect, entry));
    } else if (entry) {
      if (key !== settled?.key) assertDroppable(entry);
      changes.push(["close", key]);
    }
  }

  if (settled && !settled.mayStay && !changes.some(([move, key]) => move === "close" && key === settled.key)) {
    throw new Error(`effect "${settled.key}" is still wanted after its result. Give new work a new key`);
  }

  const hasJustEnded = before.state.status === "active" && after.state.status === "done";
  if (hasJustEnded && after.origin.parent) changes.push(["open", REPORT, "report", ""]);

  return changes;
}

function changesTo(effect: AnyEffect, entry: Entry | undefined): Change[] {
  const { key } = effect;
  const open: Change = ["open", key, typeOf(effect), printOf(effect)];
  const stop: Change[] = "stop" in effect && effect.stop && !entry?.stopped ? [["stop", key]] : [];

  if (!entry) return [open, ...stop];
  if (entry.type === open[2] && entry.print === open[3]) return stop;

  // A timer may be moved. Any other work may have begun.
  if (entry.type === "timer") return [["close", key], open, ...stop];
  throw new Error(`effect "${key}" would change while it is open. Give new work a new key`);
}

function assertDroppable({ key, type, phase }: Entry): void {
  if (type === "child" || (type === "unsafe" && phase === "running")) {
    throw new Error(`effect "${key}" is under way, and its result would be lost. Give it "stop", and let it settle`);
  }
}
