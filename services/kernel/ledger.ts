import { Table } from "../../actors/table.ts";
import type { Change, EffectType } from "../../events/commit.ts";

/**
 * - `pending`: a call that nobody has started, or a command or report that has yet to arrive.
 * - `running`: a call that the actor's owner has started.
 * - `timing`: a timer.
 * - `parked`: a child at work, or an unsafe call whose outcome is unknown. No host is needed.
 */
type Phase = "pending" | "running" | "timing" | "parked";

export interface Entry {
  key: string;
  type: EffectType;
  /** Tells this work from other work under the same key. For a timer it is the time. */
  print: string;
  /** The stream's version before the commit that opened it. */
  opened: number;
  phase: Phase;
  stopped: boolean;
  attempt: number;
  startedAt: number;
  /** How many hosts have died while running it. */
  losses: number;
}

/** An actor's open effects, by phase. It is folded from commits alone, without the actor's code. */
export type Ledger = Readonly<Record<Phase, Table<Entry>>>;

const NONE = Table.empty<Entry>();
export const EMPTY_LEDGER: Ledger = { pending: NONE, running: NONE, timing: NONE, parked: NONE };

export function entryOf(ledger: Ledger, key: string): Entry | undefined {
  return ledger.running.get(key) ?? ledger.pending.get(key) ?? ledger.parked.get(key) ?? ledger.timing.get(key);
}

export function entriesIn(phase: Table<Entry>): Entry[] {
  return phase.entries().map((pair) => pair[1]);
}

export function isCall(entry: Entry): boolean {
  return entry.type === "safe" || entry.type === "unsafe";
}

export function nextTimer(ledger: Ledger): number | undefined {
  if (ledger.timing.size === 0) return undefined;
  return entriesIn(ledger.timing).reduce((soonest, { print }) => Math.min(soonest, Number(print)), Infinity);
}

/** Applies one change of the commit that follows `version`. */
export function record(ledger: Ledger, change: Change, version: number, at: number): Ledger {
  const key = change[1];
  const before = entryOf(ledger, key);
  const after = change[0] === "open" ? opened(change, version) : before && moved(before, change[0], at);

  const { pending, running, timing, parked } = ledger;
  const next = { pending, running, timing, parked };

  if (before) next[before.phase] = next[before.phase].set(key, undefined);
  if (after) next[after.phase] = next[after.phase].set(key, after);
  return next;
}

function opened([, key, type, print]: Extract<Change, { 0: "open" }>, version: number): Entry {
  const phase = type === "timer" ? "timing" : "pending";
  return { key, type, print, opened: version, phase, stopped: false, attempt: 0, startedAt: 0, losses: 0 };
}

function moved(entry: Entry, move: Exclude<Change[0], "open">, at: number): Entry | undefined {
  switch (move) {
    case "start":
      return { ...entry, phase: "running", attempt: entry.attempt + 1, startedAt: at };
    case "park":
      return { ...entry, phase: "parked" };
    case "stop":
      return { ...entry, stopped: true, phase: entry.type === "child" ? "pending" : entry.phase };
    case "lose":
      return { ...entry, phase: "pending", losses: entry.losses + 1 };
    case "release":
      return { ...entry, phase: "pending" };
    case "close":
      return undefined;
  }
}
