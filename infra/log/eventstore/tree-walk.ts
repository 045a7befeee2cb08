// Reads a root's commits from its own streams, without touching `$all`.
import { budgetOf, childOf } from "../../../events/address.ts";
import { type Logged, type Position, versionBefore } from "../../../events/commit.ts";
import { damaged } from "./failures.ts";
import type { Reader } from "./reader.ts";

const READS_AT_ONCE = 16;

/** Where one commit lies. */
export interface Entry {
  position: Position;
  stream: string;
  before: number;
  version: number;
  characters: number;
}

/** Lists a tree's commits up to a position, in order. A child's stream begins only after its parent opened it. */
export async function walk(reader: Reader, root: string, through: Position): Promise<Entry[]> {
  const entries: Entry[] = [];

  for (let level = [root, budgetOf(root)]; level.length > 0; ) {
    const children = new Set<string>();

    await forEach(level, async (stream) => {
      for await (const commit of commitsOf(reader, stream, 0)) {
        if (commit.position > through) break;

        entries.push(entryOf(commit));
        for (const [move, key, type] of commit.changes) {
          if (move === "open" && type === "child") children.add(childOf(stream, key));
        }
      }
    });
    level = [...children];
  }
  return entries.sort(byPosition);
}

/** The commits for a run of a tree's entries, with one read for each stream among them. */
export async function load(reader: Reader, entries: Entry[]): Promise<Logged[]> {
  const commits: Logged[] = [];
  const ranges = new Map<string, Entry>();
  for (const entry of entries) {
    ranges.set(entry.stream, { ...entry, before: ranges.get(entry.stream)?.before ?? entry.before });
  }

  await forEach([...ranges.values()], async ({ stream, before, version }) => {
    for await (const commit of commitsOf(reader, stream, before, version)) commits.push(commit);
  });

  if (commits.length < entries.length) throw damaged("commits that $all lists are missing from their streams");
  return commits.sort(byPosition);
}

async function* commitsOf(reader: Reader, stream: string, after: number, through?: number): AsyncGenerator<Logged> {
  for (let version = after; version !== through; ) {
    const page = await reader.stream(stream, version, through);
    const last = page.at(-1);
    if (!last) return;

    yield* page;
    version = last.version;
  }
}

function entryOf(commit: Logged): Entry {
  const { position, stream, version } = commit;
  return { position, stream, before: versionBefore(commit), version, characters: JSON.stringify(commit).length };
}

function byPosition(one: { position: Position }, other: { position: Position }): number {
  return one.position < other.position ? -1 : 1;
}

async function forEach<Item>(items: Item[], work: (item: Item) => Promise<void>): Promise<void> {
  for (let next = 0; next < items.length; next += READS_AT_ONCE) {
    await Promise.all(items.slice(next, next + READS_AT_ONCE).map(work));
  }
}
