// The one walk through a history. It folds, and starts nothing.
import type { AnyMachineSnapshot } from "xstate";
import { Problem } from "../../commands/problem.ts";
import { idOf } from "../../events/address.ts";
import { type Cause, type Logged, versionBefore } from "../../events/commit.ts";
import type { BareEvent } from "../../events/envelope.ts";
import { messageOf } from "../../events/failure.ts";
import type { Json } from "../../events/json.ts";
import type { Host } from "../kernel/host.ts";
import { type Image, withChanges, withCommit, withEvent, withWanted } from "../kernel/image.ts";
import { firstImage } from "../kernel/replay.ts";
import { restored } from "../kernel/sketch.ts";
import type { AnyEffect } from "../kernel/wanted.ts";
import type { History } from "./history.ts";

export type Readers = Pick<Host, "actors" | "decoder">;

/** One decision of one actor. */
export interface Move {
  commit: Logged;
  cause: Cause;
  /** The command's data or the effect's outcome, if that was recorded. */
  given: Json | undefined;
  /** The number of its first event. */
  first: number;
  events: BareEvent[];
  /** After each event. */
  states: AnyMachineSnapshot[];
  /** The ledger of both is as the whole commit left it. */
  before: Image;
  after: Image;
}

/** Today's code cannot fold a history past an event. */
export class Unreadable extends Problem {
  readonly stream: string;
  readonly n: number;

  constructor(stream: string, n: number, cause: unknown) {
    super("refused", `Event ${n}, of "${idOf(stream)}", no longer replays: ${messageOf(cause)}`, { cause });
    this.stream = stream;
    this.n = n;
  }
}

export function* movesIn({ commits }: Pick<History, "commits">, readers: Readers): Generator<Move> {
  const images = new Map<string, Image>();
  let first = 1;

  for (const commit of commits) {
    const known = images.get(commit.stream) ?? firstImage(readers, commit);
    let image = withChanges(known, commit.changes, versionBefore(commit), commit.at);
    let offset = 0;

    for (const cause of commit.causes) {
      const stored = commit.events.slice(offset, offset + cause.events);
      const given = cause.given === undefined ? undefined : restored(cause.given, stored);
      const move: Move = { commit, cause, given, first, events: [], states: [], before: image, after: image };

      try {
        for (const each of stored) advance(move, readers.decoder.decode(commit.kind, each));
        image = move.after = withWanted(move.after);
      } catch (error) {
        throw new Unreadable(commit.stream, first + Math.min(move.events.length, stored.length - 1), error);
      }

      yield move;
      first += stored.length;
      offset += stored.length;
    }

    images.set(commit.stream, withCommit(image, commit, commit.position));
  }
}

/** The effect whose result a move takes in. */
export function settledBy({ cause, before }: Pick<Move, "cause" | "before">): AnyEffect | undefined {
  return before.wanted.effects.get(cause.effect?.replace(/@\d+$/, "") ?? "");
}

export function openedBy({ before, after }: Pick<Move, "before" | "after">): AnyEffect[] {
  const [earlier, now] = [before.wanted.effects, after.wanted.effects];
  return now.changedSince(earlier).flatMap((key) => (earlier.get(key) ? [] : (now.get(key) ?? [])));
}

/** Whether a command came from a person or a program, and not from another actor of the tree. */
export function isFromOutside({ from }: Cause): boolean {
  return from !== undefined && from !== "parent" && from !== "" && !from.startsWith("/");
}

/** The number of a move's last event, or of the one before it if it has none. */
export function lastOf({ first, events }: Move): number {
  return first + events.length - 1;
}

function advance(move: Move, event: BareEvent): void {
  move.after = withEvent(move.after, event, move.commit.at);
  move.events.push(event);
  move.states.push(move.after.state);
}
