import type { RecordedEvent } from "@eventstore/db-client";
import { rootOf } from "../../../events/address.ts";
import type { Logged, Position } from "../../../events/commit.ts";
import { ERASED, START } from "../port.ts";
import type { Connection } from "./connection.ts";
import type { Names } from "./names.ts";
import { isFull } from "./page.ts";
import { positionOfEvent } from "./positions.ts";
import type { Reader } from "./reader.ts";
import { headerOf } from "./records.ts";
import { type Entry, load, walk } from "./tree-walk.ts";

const MOST_TREES = 1000;
/** With more events than this to catch up on, it is cheaper to forget the trees and walk them again. */
const LONGEST_SCAN = 2000;

interface Tree {
  /** Its commits up to where the scan stood when it was first asked for. */
  walked: Promise<Entry[]>;
  /** Those that the scan has met since. */
  scanned: Entry[];
}

/**
 * Reads one root with its children. The server has no index for that, so this keeps one in memory for the roots
 * that were read lately: a tree is walked once, and then one scan of the end of `$all` keeps every tree current.
 * The walk stops exactly where the scan takes over, which leaves no gap.
 */
export class Trees {
  readonly #connection: Connection;
  readonly #names: Names;
  readonly #reader: Reader;
  /** The one that was read longest ago comes first. */
  readonly #trees = new Map<string, Tree>();
  #through = START;
  #running: Promise<unknown> = Promise.resolve();
  #queued: Promise<void> | undefined;

  constructor(connection: Connection, names: Names, reader: Reader) {
    this.#connection = connection;
    this.#names = names;
    this.#reader = reader;
  }

  async read(root: string, after: Position, isInclusive: boolean): Promise<Logged[]> {
    await this.#catchUp();

    const { walked, scanned } = this.#tree(root);
    const isBehind = ({ position }: Entry): boolean => (isInclusive ? position < after : position <= after);
    const ahead = [await walked, scanned].flatMap((entries) => entries.slice(entries.findLastIndex(isBehind) + 1));

    return load(this.#reader, firstPage(ahead));
  }

  #tree(root: string): Tree {
    const tree = this.#trees.get(root) ?? this.#plant(root);
    this.#trees.delete(root);
    this.#trees.set(root, tree);

    const [oldest = root] = this.#trees.keys();
    if (this.#trees.size > MOST_TREES) this.#trees.delete(oldest);
    return tree;
  }

  #plant(root: string): Tree {
    const tree = { walked: walk(this.#reader, root, this.#through), scanned: [] };

    tree.walked.catch(() => {
      if (this.#trees.get(root) === tree) this.#trees.delete(root);
    });
    return tree;
  }

  /** Callers share a scan, but only one that begins after they asked: an earlier one could miss their commits. */
  #catchUp(): Promise<void> {
    if (this.#queued) return this.#queued;

    const scan = this.#running.then(() => {
      this.#queued = undefined;
      return this.#scan();
    });
    this.#queued = scan;
    this.#running = scan.catch(() => {});
    return scan;
  }

  async #scan(): Promise<void> {
    let left = this.#trees.size > 0 ? LONGEST_SCAN : 0;

    if (left > 0) {
      await this.#connection.scanAll(this.#through, (record) => {
        this.#note(record);
        return --left > 0;
      });
    }
    if (left > 0) return;

    const head = await this.#connection.head();
    this.#trees.clear();
    this.#through = head;
  }

  #note(record: RecordedEvent): void {
    const position = positionOfEvent(record);
    if (position <= this.#through) return;
    this.#through = position;

    const header = record.streamId.startsWith(this.#names.commits) && headerOf(record);
    if (!header) return;

    const { stream, version } = header.commit;
    // What it knew of an erased tree is gone, and the next reader walks what is left.
    if (record.type === ERASED) this.#trees.delete(stream);

    const before = version - Math.max(1, header.events);
    this.#trees.get(rootOf(stream))?.scanned.push({ position, stream, before, version, characters: header.characters });
  }
}

function firstPage(entries: Entry[]): Entry[] {
  let characters = 0;

  const last = entries.findIndex((entry, index) => {
    characters += entry.characters;
    return isFull(index + 1, characters);
  });
  return last < 0 ? entries : entries.slice(0, last + 1);
}
