import { Problem } from "../../commands/problem.ts";
import { idOf } from "../../events/address.ts";
import type { Logged, Position } from "../../events/commit.ts";
import { isErased, isTombstone, type Log, START } from "../../infra/log/port.ts";
import { blobsOf, pagesOf } from "./copy.ts";
import { checkNotMigrating, markStream } from "./marks.ts";

/** These say who uses the source, which is not true of a copy. */
const LEFT_OUT = [markStream("cluster"), markStream("migration")];

/**
 * Copies a log, as far as it has got, into an empty one, and gives the number of commits. The log only grows, so
 * that is just what a crash at this moment would leave, however many processes are writing.
 */
export async function backUp(source: Log, target: Log): Promise<number> {
  await checkNotMigrating(source);
  const head = await source.head();
  const tombstones: Logged[] = [];
  let count = 0;

  for await (const page of between(START, head, source)) {
    const commits = page.filter(({ stream }) => !LEFT_OUT.includes(stream));

    await appendAll(
      commits.filter((commit) => !isTombstone(commit)),
      source,
      target,
    );
    tombstones.push(...commits.filter(isTombstone));
    count += commits.length;
  }

  // A tree that was erased meanwhile may have been copied in part.
  for await (const page of between(head, await source.head(), source)) tombstones.push(...page.filter(isTombstone));

  // All at once, since each erasure rewrites the whole file.
  if (tombstones.length > 0) await target.erase(tombstones);
  return count;
}

/** They are made in one turn, so that they share one write to the disk. */
async function appendAll(commits: Logged[], source: Log, target: Log): Promise<void> {
  const unlessErased = async (stream: string, error: unknown): Promise<undefined> => {
    if (!(await isErased(source, stream))) throw error;
  };

  const blobs = await Promise.all(
    commits.map((commit) => blobsOf(commit, source).catch((error) => unlessErased(commit.stream, error))),
  );

  await Promise.all(
    commits.map(async ({ position: _, ...commit }, index) => {
      const own = blobs[index];
      if (!own || (await target.append(commit, own)).ok) return;

      await unlessErased(commit.stream, new Problem("storage", `The log has lost part of "${idOf(commit.stream)}".`));
    }),
  );
}

async function* between(after: Position, last: Position, log: Log): AsyncGenerator<Logged[]> {
  for await (const page of pagesOf(log, after)) {
    yield page.filter(({ position }) => position <= last);
    if ((page.at(-1) as Logged).position >= last) return;
  }
}
