import { closed } from "../../commands/problem.ts";
import { addresseeOf } from "../../events/address.ts";
import type { Logged } from "../../events/commit.ts";
import { isTombstone } from "../../infra/log/port.ts";
import type { IndexChange, SearchIndex } from "../../infra/search/port.ts";
import type { Decoder } from "../kernel/codec.ts";
import { readUnlessErased } from "../projections/tombstones.ts";
import { type Copy, Tracker, type TrackerParts } from "../projections/tracker.ts";
import { changesIn, INDEXED_KINDS, isMemoryCollection } from "./changes.ts";

/** Raise it when the changes, or what an engine makes of them, differ. The index is then made again. */
const VERSION = 2;
/** A page of commits may stand for any amount of text in blobs, so it is written in parts of about this many passages. */
const MOST_AT_ONCE = 2000;

interface Parts extends Omit<TrackerParts, "isKeeper"> {
  decoder: Decoder;
  openSearch(): Promise<SearchIndex>;
}

/** Keeps the search index up with the log. A process that never searches never opens it. */
export class Indexer {
  readonly #parts: Parts;
  #opened: Promise<{ index: SearchIndex; tracker: Tracker }> | undefined;
  #isClosed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** The index, once it holds all that was in the log when this was called. */
  async current(): Promise<SearchIndex> {
    const { index, tracker } = await this.#open();
    await tracker.catchUp();
    return index;
  }

  /** A rebuild empties the index in place, so a reading that it overtook is made again. */
  async read<Result>(work: (index: SearchIndex) => Promise<Result>): Promise<Result> {
    const { index, tracker } = await this.#open();

    for (;;) {
      await tracker.catchUp();
      const before = await index.checkpoint();
      const result = await tracker.read(() => work(index));

      if ((await index.checkpoint()) >= before) return result;
    }
  }

  async rebuild(): Promise<void> {
    await (await this.#open()).tracker.rebuild();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    const opened = await this.#opened?.catch(() => undefined);

    await opened?.tracker.close();
    await opened?.index.close();
  }

  #open(): Promise<{ index: SearchIndex; tracker: Tracker }> {
    if (this.#isClosed) return Promise.reject(closed());

    this.#opened ??= this.#start().catch((error: unknown) => {
      this.#opened = undefined;
      throw error;
    });
    return this.#opened;
  }

  async #start(): Promise<{ index: SearchIndex; tracker: Tracker }> {
    const index = await this.#parts.openSearch();
    const tracker = new Tracker({ ...this.#parts, isKeeper: () => true }, copyIn(index, this.#parts));

    try {
      await tracker.start();
      return { index, tracker };
    } catch (error) {
      await index.close();
      throw error;
    }
  }
}

function copyIn(index: SearchIndex, parts: Parts): Copy {
  async function changesBy(commit: Logged, unwritten: IndexChange[]): Promise<IndexChange[]> {
    if (!INDEXED_KINDS.includes(commit.kind)) return [];
    if (isTombstone(commit)) return removalsOf(addresseeOf(commit.stream), index, unwritten);

    const read = await readUnlessErased(commit, parts);
    return read ? changesIn(read) : [];
  }

  return {
    name: "the search index",
    prepare: (logId) => index.prepare(`${logId} ${VERSION}`),
    reset: () => index.reset(),
    checkpoint: () => index.checkpoint(),
    remakes: () => index.remakes ?? 0,

    async take(start, to, page) {
      let [from, size] = [start, 0];
      let changes: IndexChange[] = [];

      for (const commit of page) {
        for (const change of await changesBy(commit, changes)) {
          changes.push(change);
          size += sizeOf(change);
        }
        if (size < MOST_AT_ONCE && commit.position !== to) continue;

        if (!(await index.write(from, commit.position, changes))) return false;
        [from, size, changes] = [commit.position, 0, []];
      }
      return true;
    },
  };
}

/** A memory's tombstone does not say whose it was, so its entry is looked for. */
async function removalsOf(source: string, index: SearchIndex, unwritten: IndexChange[]): Promise<IndexChange[]> {
  const coming = unwritten.filter((change) => change.type === "put" && change.source === source);
  const collections = [...(await index.collectionsWith(source)), ...coming.map(({ collection }) => collection)];

  return collections.filter(isMemoryCollection).map((collection) => ({ type: "remove", collection, source }));
}

function sizeOf(change: IndexChange): number {
  if (change.type === "put") return change.passages.length;
  return change.type === "vectors" ? change.keys.length : 1;
}
