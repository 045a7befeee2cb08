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

/** Every field that has no column, the optional ones too. */
type Body = Record<Exclude<keyof Commit, keyof Row>, unknown>;

export function bodyOf(commit: Commit): string {
  const { id, at, origin, causes, events, changes, state, wake, needs, copyOf, isImported } = commit;
  const body: Body = { id, at, origin, causes, events, changes, state, wake, needs, copyOf, isImported };
  return JSON.stringify(body);
}

export function commitOf(row: Omit<Row, "idle">): Logged {
  const commit: Logged = JSON.parse(row.body);

  commit.stream = row.stream;
  commit.version = row.version;
  commit.kind = row.kind;
  commit.owner = row.owner ?? undefined;
  commit.position = positionOf(row.position);
  return commit;
}

export function noticeOf({ position, stream, version, kind, owner, idle, erases }: Omit<Row, "body">): Notice {
  return {
    position: positionOf(position),
    stream,
    version,
    kind,
    owner: owner ?? undefined,
    idle: Boolean(idle),
    erases: Boolean(erases) || undefined,
  };
}

export function positionOf(serial: number | bigint): Position {
  return String(serial).padStart(12, "0");
}
