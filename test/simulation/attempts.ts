// Ties what a tool did to the start in the log that allowed it. The endurance trials use this too.
import type { Call } from "../../commands/letter.ts";
import { type Logged, type Position, versionBefore } from "../../events/commit.ts";

export interface Attempt {
  /** Names one start of one effect. */
  start: string;
  /** The idempotency key. */
  key: string;
}

/** A tool's context holds its call under a symbol, which is found by name since the build does not export it. */
export function attemptOf(context: object): Attempt {
  const symbol = Object.getOwnPropertySymbols(context).find(({ description }) => description === "call");
  const call: Call = Reflect.get(context, symbol ?? "");
  return { start: nameOf(call), key: call.key };
}

/** The position of each start in some commits, by its name. */
export async function startsIn(commits: Logged[] | AsyncIterable<Logged>): Promise<Map<string, Position>> {
  const starts = new Map<string, Position>();
  const open = new Map<string, { opened: number; attempt: number }>();

  for await (const commit of commits) {
    const { stream, changes, position } = commit;

    for (const [move, effect] of changes) {
      if (move === "open") open.set(`${stream} ${effect}`, { opened: versionBefore(commit), attempt: 0 });

      const entry = open.get(`${stream} ${effect}`);
      if (move !== "start" || !entry) continue;

      entry.attempt++;
      starts.set(nameOf({ stream, effect, ...entry }), position);
    }
  }
  return starts;
}

/**
 * The evidence that a person asked for every repeat of an unsafe call, if there is any: one key, a start in the log
 * for each attempt, and between any two of those starts a retry. `retries` are where the log recorded them.
 */
export function excuseFor(attempts: Attempt[], starts: Map<string, Position>, retries: Position[]): string | undefined {
  const [first, ...later] = attempts
    .map(({ start, key }) => ({ start, key, at: starts.get(start) ?? "" }))
    .sort((a, b) => a.at.localeCompare(b.at));
  if (!first?.at) return undefined;

  const evidence = [`key ${first.key}`, `${first.start} started at ${first.at}`];
  let before = first.at;

  for (const { start, key, at } of later) {
    const retry = retries.findLast((position) => before < position && position <= at);
    if (!retry || key !== first.key) return undefined;

    evidence.push(`retry asked at ${retry}`, `${start} started at ${at}`);
    before = at;
  }
  return evidence.join("; ");
}

function nameOf({ stream, effect, opened, attempt }: Pick<Call, "stream" | "effect" | "opened" | "attempt">): string {
  return `${stream} ${effect}@${opened}#${attempt}`;
}
