// A position is the server's commit position and then its prepare position, as 16 hexadecimal digits each.
import type { RecordedEvent, Position as ServerPosition } from "@eventstore/db-client";
import { Problem } from "../../../commands/problem.ts";
import type { Position } from "../../../events/commit.ts";

const DIGITS = 16;
/** What servers before 22.6 give as the position of an event that is read from its stream. */
const UNKNOWN = 2n ** 64n - 1n;

export function positionOf({ commit, prepare }: ServerPosition): Position {
  return commit.toString(16).padStart(DIGITS, "0") + prepare.toString(16).padStart(DIGITS, "0");
}

export function positionOfEvent({ position }: RecordedEvent): Position {
  if (position && position.commit !== UNKNOWN) return positionOf(position);
  throw new Problem("storage", "This EventStoreDB gives no positions when a stream is read. Use 22.10 or later.");
}

export function later(one: Position, other: Position): Position {
  if (one > other) return one;
  return other;
}

export function checkPosition(position: Position): void {
  if (/^([0-9a-f]{32})?$/.test(position)) return;
  throw new Problem("invalid", `"${position}" is not a position in this log. Use one that the log gave out.`);
}

export function serverPosition(position: Position): ServerPosition {
  return { commit: BigInt(`0x${position.slice(0, DIGITS)}`), prepare: BigInt(`0x${position.slice(DIGITS)}`) };
}
