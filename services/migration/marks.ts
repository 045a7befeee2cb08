// Notes that a log holds about itself, each as the state of the last commit of one stream.
import { Problem } from "../../commands/problem.ts";
import type { Logged } from "../../events/commit.ts";
import type { Log } from "../../infra/log/port.ts";

/**
 * - `migration`: the id of a log that is being copied in. A half-copied run looks like one that crashed, and a
 *   host would do its recorded steps again.
 * - `cluster`: hosts use it. A process without their bus would take them all for dead.
 * - `erasure`: the roots whose erasure has begun, and may have been cut off.
 */
type Mark = "migration" | "cluster" | "erasure";

/** The kind of their commits. */
export const MARK = "mark";

type Stamp = Pick<Logged, "id" | "at">;

export async function markOf(log: Log, mark: Mark): Promise<string | undefined> {
  return stateOf(await lastCommit(log, mark));
}

/** False if another process has just set it. */
export async function setMark(log: Log, mark: Mark, state: string | null, stamp: Stamp): Promise<boolean> {
  return follow(log, mark, await lastCommit(log, mark), { ...stamp, state });
}

/** Loses no change that another process makes at the same time. */
export async function changeMark(
  log: Log,
  mark: Mark,
  stamp: () => Stamp,
  change: (state: string | undefined) => string | null,
): Promise<void> {
  for (;;) {
    const last = await lastCommit(log, mark);
    if (await follow(log, mark, last, { ...stamp(), state: change(stateOf(last)) })) return;
  }
}

export async function checkNotMigrating(log: Log): Promise<void> {
  if ((await markOf(log, "migration")) === undefined) return;
  throw new Problem("refused", 'A log is only partly copied into this one. Run "troupe migrate" again in its folder.');
}

export async function checkNoCluster(log: Log): Promise<void> {
  if ((await markOf(log, "cluster")) === undefined) return;
  throw new Problem("invalid", "The log in TROUPE_STORE belongs to a cluster. Set TROUPE_BUS as its hosts have it.");
}

/** No actor has an empty id. */
export function markStream(mark: Mark): string {
  return `${mark}:`;
}

function stateOf(commit: Logged | undefined): string | undefined {
  return typeof commit?.state === "string" ? commit.state : undefined;
}

async function follow(
  log: Log,
  mark: Mark,
  last: Logged | undefined,
  next: Stamp & Pick<Logged, "state">,
): Promise<boolean> {
  const commit = { ...next, stream: markStream(mark), kind: MARK, version: (last?.version ?? 0) + 1 };
  return (await log.append({ ...commit, causes: [], events: [], changes: [] }, new Map())).ok;
}

async function lastCommit(log: Log, mark: Mark): Promise<Logged | undefined> {
  let last: Logged | undefined;

  for (;;) {
    const newest = (await log.read(markStream(mark), last?.version ?? 0)).at(-1);
    if (!newest) return last;
    last = newest;
  }
}
