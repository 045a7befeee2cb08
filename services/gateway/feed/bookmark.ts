// A subscriber's place, as the id of a server-sent event: POSITION, POSITION~EPOCH.N or POSITION~end.
import { Problem } from "../../../commands/problem.ts";
import type { Position } from "../../../events/commit.ts";
import { commitPosition } from "../../../events/envelope.ts";

const SHAPE = /^(?<position>[\da-f]{0,64}(?:\.\d{6})?)(?:~(?:(?<end>end)|(?<epoch>\w{1,8})\.(?<piece>\d{1,15})))?$/;

export interface Bookmark {
  position: Position;
  /** The number of the last piece that was sent, or 0. */
  piece: number;
  isEnd: boolean;
}

/** After every event of a commit. */
export function pastCommit(commit: Position): Position {
  return `${commit}.999999`;
}

export function idOf({ position, piece, isEnd }: Bookmark, epoch: string): string {
  if (isEnd) return `${position}~end`;
  return piece > 0 ? `${position}~${epoch}.${piece}` : position;
}

export function readBookmark(id: string, epoch: string, head: Position): Bookmark {
  if (id === "now") return { position: pastCommit(head), piece: 0, isEnd: false };

  const parts = SHAPE.exec(id)?.groups;
  const commit = commitPosition(parts?.position ?? "");

  if (!parts) throw new Problem("invalid", 'Resume after the id of an event in this feed, its position, or "now".');
  if (commit > head || (commit !== "" && commit.length !== head.length)) {
    throw new Problem("invalid", `This log has no position ${commit}. It is another log's, or this one was restored.`);
  }

  const piece = parts.epoch === epoch ? Number(parts.piece) : 0;
  return { position: parts.position ?? "", piece, isEnd: parts.end !== undefined };
}
