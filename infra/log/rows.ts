// A commit as one row of a SQL table.
import type { Commit, Logged, Position } from "../../events/commit.ts";
import type { Notice } from "./port.ts";

export interface Row {
  position: number;
  stream: string;
  version: number;
  kind: string;
  owner: string | null;
  idle: number | boolean;
  erases?: number | boolean;
  /** The rest of the commit, as JSON. */
  body: string;
}

export function bodyOf(commit: Commit): string {
  return JSON.stringify({ ...commit, stream: undefined, version: undefined, kind: undefined, owner: undefined });
}

export function commitOf({ position, stream, version, kind, owner, body }: Omit<Row, "idle">): Logged {
  const columns = { stream, version, kind, owner: owner ?? undefined, position: positionOf(position) };
  return Object.assign(JSON.parse(body), columns);
}

export function noticeOf({ position, stream, version, kind, owner, idle, erases }: Omit<Row, "body">): Notice {
  const flags = { idle: Boolean(idle), erases: Boolean(erases) || undefined };
  return { position: positionOf(position), stream, version, kind, owner: owner ?? undefined, ...flags };
}

export function positionOf(serial: number | bigint): Position {
  return String(serial).padStart(12, "0");
}
