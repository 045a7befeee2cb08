import { Problem } from "../../commands/problem.ts";
import { idOf, rootOf } from "../../events/address.ts";
import type { Commit, Logged, Position } from "../../events/commit.ts";

/** Large values as JSON text, by hash. They belong to a root, and go when it is erased. */
export type Blobs = ReadonlyMap<string, string>;

export type Appended = { ok: true; position: Position } | { ok: false };

export interface Notice extends Pick<Logged, "position" | "stream" | "version" | "kind" | "owner"> {
  /** Whether the actor was left with nothing to do. */
  idle: boolean;
  /** Whether it is a tombstone: its whole tree has been erased. */
  erases?: true;
}

/** What the caller chooses of a tombstone. `stream` is a root, and `kind` is that root's. */
export type Tombstone = Pick<Commit, "id" | "stream" | "kind" | "at">;

export interface ReadOptions {
  /** Only this root, its budget and its children. A child's stream may begin only after its parent's commit that opens it. */
  root?: string;
  /** Begin with the commit at the position, and not the one after it. */
  isInclusive?: boolean;
}

/** A page ends with the commit that reaches either of these. */
export const PAGE = { commits: 1000, characters: 4 * 1024 * 1024 };

/** The position before every commit. */
export const START: Position = "";

/**
 * The whole history, and the judge of every race. Reads come in pages: ask again until one is empty. While its
 * server is away, a call rejects with the problem `unavailable`, and the first one after that works again.
 */
export interface Log {
  readonly id: string;

  /**
   * Stores a commit durably, with its blobs, if its stream stands at the version before it. Appending a
   * commit that is already there succeeds again. A `Problem` means that this attempt wrote nothing; after
   * any other error its fate is unknown. In a tree that has been erased, it rejects with `Erased`.
   */
  append(commit: Commit, blobs: Blobs): Promise<Appended>;

  /**
   * Appends a tombstone to each root, whatever its version, and deletes the tree's other commits and its blobs.
   * A root that has a tombstone keeps that one. After any failure, calling it again finishes the work.
   */
  erase(tombstones: readonly Tombstone[]): Promise<void>;

  /** The next commits of one stream. */
  read(stream: string, afterVersion: number): Promise<Logged[]>;

  /** The next commits of the whole log. */
  readAll(after: Position, options?: ReadOptions): Promise<Logged[]>;

  /** A position that no commit so far lies beyond. */
  head(): Promise<Position>;

  blob(root: string, hash: string): Promise<string | undefined>;

  /** Reads all that it holds, and rejects if any is damaged. A server checks its own files. */
  verify?(): Promise<void>;

  /**
   * Tells of each later commit, whoever wrote it, in order, and after an outage too. It may begin with some
   * earlier ones. Returns a function that stops it.
   */
  watch(listener: (notice: Notice) => void): () => void;

  close(): Promise<void>;
}

/** The only event of a tombstone. */
export const ERASED = "actor.erased";

/** The log's refusal of anything in an erased tree. It is final, whatever became of earlier attempts. */
export class Erased extends Problem {
  constructor(stream: string) {
    super("refused", `"${idOf(rootOf(stream))}" was forgotten, and its id cannot be used again. Choose a new id.`);
  }
}

export function isTombstone({ events }: Commit<{ type: string }>): boolean {
  return events[0]?.type === ERASED;
}

export async function isErased(log: Log, stream: string): Promise<boolean> {
  return (await log.read(rootOf(stream), 0)).some(isTombstone);
}
