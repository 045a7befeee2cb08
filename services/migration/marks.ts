// Notes that a shared log holds about itself, each as the state of the last commit of one stream.
import { Problem } from "../../commands/problem.ts";
import type { Logged } from "../../events/commit.ts";
import type { Log } from "../../infra/log/port.ts";

/**
 * - `migration`: the id of a log that is being copied in. A half-copied run looks like one that crashed, and a
 *   host would do its recorded steps again.
 * - `cluster`: hosts use it. A process without their bus would take them all for dead.
 */
type Mark = "migration" | "cluster";

export async function markOf(log: Log, mark: Mark): Promise<string | undefined> {
  const { state } = (await lastCommit(log, mark)) ?? {};
  return typeof state === "string" ? state : undefined;
}

/** False if another process has just set it. */
export async function setMark(
  log: Log,
  mark: Mark,
  state: string | null,
  stamp: { id: string; at: number },
): Promise<boolean> {
  const version = ((await lastCommit(log, mark))?.version ?? 0) + 1;
  const commit = { ...stamp, stream: streamOf(mark), kind: "mark", version, state };

  return (await log.append({ ...commit, causes: [], events: [], changes: [] }, new Map())).ok;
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
function streamOf(mark: Mark): string {
  return `${mark}:`;
}

async function lastCommit(log: Log, mark: Mark): Promise<Logged | undefined> {
  let last: Logged | undefined;

  for (;;) {
    const newest = (await log.read(streamOf(mark), last?.version ?? 0)).at(-1);
    if (!newest) return last;
    last = newest;
  }
}
