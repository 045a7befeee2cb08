import { Problem } from "../../commands/problem.ts";
import { idOf, rootOf } from "../../events/address.ts";
import { type Logged, versionBefore } from "../../events/commit.ts";
import type { Clock } from "../../infra/clock/port.ts";
import { isTombstone, type Log } from "../../infra/log/port.ts";
import type { Presence } from "../../infra/presence/port.ts";
import { blobsOf, pagesOf } from "./copy.ts";
import { MARK, markOf, setMark } from "./marks.ts";

const MOST_NAMED = 5;

export interface Migration {
  /** In the source. */
  commits: number;
  /** By this attempt. The rest were there already. */
  copied: number;
}

interface Parts {
  source: Log;
  target: Log;
  /** Of the processes that use the source. */
  presence: Presence;
  clock: Clock;
  newId(): string;
  /** First called just before anything is copied. */
  onProgress(done: number, commits: number): void;
}

/** Copies one log into another, commit by commit and in order. Running it again goes on where it stopped. */
export async function migrate(parts: Parts): Promise<Migration> {
  const { source, target, onProgress } = parts;

  const underway = await markOf(target, "migration");
  if (underway !== undefined && underway !== source.id) {
    throw new Problem("refused", "Another folder's log is only partly copied there. Finish that migration first.");
  }

  if ((await markOf(source, "erasure")) !== undefined) {
    throw new Problem("refused", 'An erasure here was cut off. Run that "troupe forget" again without TROUPE_STORE.');
  }

  const { commits, leftOut } = await survey(parts);
  let [done, copied] = [0, 0];

  if (underway === undefined) await mark(source.id, parts);
  onProgress(done, commits);

  for await (const whole of pagesOf(source)) {
    const page = whole.filter(({ stream }) => !leftOut.has(stream));

    for (const commit of page.slice(await countCopied(target, page))) {
      await copy(commit, parts);
      copied++;
    }
    done += whole.length;
    onProgress(done, commits);
  }

  await mark(null, parts);
  return { commits, copied };
}

async function mark(state: string | null, { target, clock, newId }: Parts): Promise<void> {
  const isSet = await setMark(target, "migration", state, { id: newId(), at: clock.now() });
  if (!isSet) throw new Problem("busy", "Another migration is writing to this log. Wait for it to end.");
}

/** Finds, before anything is written, all that would stop the copy half way. */
async function survey({ source, target, presence }: Parts): Promise<{ commits: number; leftOut: Set<string> }> {
  const owners = new Set<string>();
  const lasts = new Map<string, Pick<Logged, "version" | "kind"> & { isErased: boolean }>();
  let commits = 0;

  for await (const page of pagesOf(source)) {
    commits += page.length;
    for (const commit of page) {
      const { stream, version, kind, owner } = commit;
      if (owner) owners.add(owner);
      lasts.set(stream, { version, kind, isErased: isTombstone(commit) });
    }
  }

  if ([...owners].some((owner) => presence.check(owner) === "alive")) {
    throw new Problem("busy", "A process is driving runs in this folder. Stop it, and migrate again.");
  }

  const leftOut = new Set<string>();
  const clashes = new Set<string>();

  for (const [stream, { kind, version, isErased }] of lasts) {
    // A tombstone does not say whose history it ended, so it must not erase one that the target has.
    const [theirs] = isErased ? await target.read(stream, 0) : [];
    if (kind === MARK || (theirs && isTombstone(theirs))) {
      leftOut.add(stream);
      continue;
    }
    if (!theirs && !(await hasDiverged(source, target, stream, version))) continue;

    // These hold only a provider's health and the gateway's tokens, and the target's is the newer word.
    if (kind === "provider" || kind === "keyring") leftOut.add(stream);
    else clashes.add(idOf(rootOf(stream)));
  }

  if (clashes.size === 0) return { commits, leftOut };

  const named = [...clashes].slice(0, MOST_NAMED).join(", ") + (clashes.size > MOST_NAMED ? ", and more" : "");
  throw new Problem("refused", `The target has other histories under these ids: ${named}. Nothing was copied.`);
}

/** Whether neither history of a stream is the start of the other. */
async function hasDiverged(source: Log, target: Log, stream: string, version: number): Promise<boolean> {
  for (let after = 0; after < version; ) {
    const theirs = await target.read(stream, after);
    if (theirs.length === 0) return false;

    const shared = (await source.read(stream, after)).slice(0, theirs.length);
    if (shared.some(({ id }, index) => id !== theirs[index]?.id)) return true;
    after = shared.at(-1)?.version ?? version;
  }
  return false;
}

/** Commits are copied in order, so those that are there are the first so many. */
async function countCopied(target: Log, page: Logged[]): Promise<number> {
  let [low, high] = [0, page.length];

  while (low < high) {
    const middle = (low + high) >> 1;
    const commit = page[middle] as Logged;
    const [found] = await target.read(commit.stream, versionBefore(commit));

    if (found?.id === commit.id) low = middle + 1;
    else high = middle;
  }
  return low;
}

async function copy({ position: _, ...commit }: Logged, { source, target }: Parts): Promise<void> {
  if (isTombstone(commit)) return target.erase([commit]);

  const { ok } = await target.append(commit, await blobsOf(commit, source));
  if (!ok) throw new Problem("refused", `Something else is writing "${idOf(commit.stream)}" in the target. Stop it.`);
}
