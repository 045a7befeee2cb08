import type { Command } from "../commands/command.ts";
import type { Outcome } from "../commands/letter.ts";
import type { Table } from "./table.ts";

/** All that a decision may know besides its state. */
export interface Moment {
  /** Milliseconds since 1970. */
  now: number;
  /** Where the actor stands below its root: empty for the root itself. */
  path: string;
}

interface Keyed<State, Event> {
  /** Names one piece of work. The events from `settle` must take it off the list. */
  key: string;
  settle(outcome: Outcome, state: State, moment: Moment): Event[];
}

/** A request to whoever serves a subject on the bus, such as a tool or a provider. */
export interface CallEffect<State, Event> extends Keyed<State, Event> {
  type: "call";
  to: string;
  /** Worked out when it is needed, and never logged. */
  input(): unknown;
  /** A call that is not safe to repeat settles as `unknown` if its host dies, and stays open. */
  repeat: "safe" | "never";
  /** The part of the input that new code may not change while the call is open. By default, all of it. */
  essence?(): unknown;
  /** Calls of one actor with the same identity share an idempotency key. By default each has its own. */
  identity?: string;
  /** If nothing serves its subject, it fails with the code `unserved`, and does not wait. */
  isOptional?: boolean;
  /** Asks it to end early. It stays open until it settles. */
  stop?: boolean;
}

export interface TimerEffect<State, Event> extends Keyed<State, Event> {
  type: "timer";
  /** Milliseconds since 1970. */
  at: number;
}

/** A command to another actor, which takes effect once. It settles with the receipt or the refusal. */
export interface SendEffect<State, Event> extends Keyed<State, Event> {
  type: "send";
  command: Omit<Command, "id">;
  /** The kind of the addressee, if that is in this actor's own tree. `to` is then `..`, `./KEY` or its path. */
  kind?: string;
}

/** An actor started below this one. It settles with the output of the child's machine. */
export interface ChildEffect<State, Event> extends Keyed<State, Event> {
  type: "child";
  kind: string;
  start(): { type: string; data: unknown };
  /** A command that asks it to end early. It may arrive before `start` does. */
  stop?: { type: string; data: unknown };
}

export type Effect<State = unknown, Event = unknown> =
  CallEffect<State, Event> | TimerEffect<State, Event> | SendEffect<State, Event> | ChildEffect<State, Event>;

export interface Each<State = unknown, Event = unknown> {
  type: "each";
  name: string;
  rows: Table<unknown>;
  effectsOf(row: unknown, key: string): Effect<State, Event>[];
}

export type Effects<State = unknown, Event = unknown> = (Effect<State, Event> | Each<State, Event>)[];

/**
 * The effects of every row of a table. While `name` stays the same, only rows that changed are listed again,
 * so `effectsOf` may depend on nothing else that changes.
 */
export function each<Row, State, Event>(
  name: string,
  rows: Table<Row>,
  effectsOf: (row: Row, key: string) => Effect<State, Event>[],
): Each<State, Event> {
  return { type: "each", name, rows, effectsOf };
}
