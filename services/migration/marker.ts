// A half-copied run looks like one that crashed, and a host would do its recorded steps again. So a copy is
// bracketed by two commits to one stream, and nothing drives a log in which the last of them is a beginning.
import { Problem } from "../../commands/problem.ts";
import type { Logged } from "../../events/commit.ts";
import type { Log } from "../../infra/log/port.ts";

/** No actor has an empty id. */
const STREAM = "migration:";

/** The id of the log that is being copied, if one is. */
export async function migrationUnderway(log: Log): Promise<string | undefined> {
  const { state } = (await lastMark(log)) ?? {};
  return typeof state === "string" ? state : undefined;
}

export async function checkNotMigrating(log: Log): Promise<void> {
  if ((await migrationUnderway(log)) === undefined) return;
  throw new Problem("refused", 'A log is only partly copied into this one. Run "troupe migrate" again in its folder.');
}

/** `source` is null to mark the end. */
export async function mark(log: Log, source: string | null, stamp: { id: string; at: number }): Promise<void> {
  const version = ((await lastMark(log))?.version ?? 0) + 1;
  const commit = { ...stamp, stream: STREAM, kind: "migration", version, state: source };

  const { ok } = await log.append({ ...commit, causes: [], events: [], changes: [] }, new Map());
  if (!ok) throw new Problem("busy", "Another migration is writing to this log. Wait for it to end.");
}

async function lastMark(log: Log): Promise<Logged | undefined> {
  let last: Logged | undefined;

  for (;;) {
    const newest = (await log.read(STREAM, last?.version ?? 0)).at(-1);
    if (!newest) return last;
    last = newest;
  }
}
