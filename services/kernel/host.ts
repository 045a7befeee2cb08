import type { Actor } from "../../actors/define.ts";
import type { Commit } from "../../events/commit.ts";
import type { Bus } from "../../infra/bus/port.ts";
import { type Clock, pauseAfter } from "../../infra/clock/port.ts";
import type { Log } from "../../infra/log/port.ts";
import type { Presence } from "../../infra/presence/port.ts";
import type { Logger } from "../logging/logger.ts";
import type { Decoder } from "./codec.ts";
import type { Image } from "./image.ts";
import type { Scrub } from "./plain.ts";
import type { Slots } from "./slots.ts";

/** Why an actor cannot move on this host for now. Nothing is lost by it. */
export type Trouble = { stream: string } & ({ unserved: string } | { error: unknown });

/** One append of this host's that has had its answer. */
export interface Append {
  commit: Commit;
  before: Image | undefined;
  /** Undefined if it lost the race for its stream. */
  after: Image | undefined;
  /** Milliseconds spent in making the commit, and in waiting for the log. */
  deciding: number;
  appending: number;
}

/** All that the kernel is given. It knows no kind of actor, and no adapter. */
export interface Ports {
  actors: ReadonlyMap<string, Actor>;
  log: Log;
  bus: Bus;
  clock: Clock;
  presence: Presence;
  decoder: Decoder;
  logger: Logger;
  scrub: Scrub;
  newId(): string;
}

/** The running kernel, as its own parts see it. */
export interface Host extends Ports {
  /** Whether this host starts work for an actor. Any host may append to its stream. */
  drives(stream: string, kind: string): boolean;
  slots: Slots;
  /** Aborted when the host begins to drain. */
  draining: AbortSignal;
  report(trouble: Trouble): void;
  /** It is called between a commit and its effects, so it must be quick, and must not throw. */
  observe(append: Append): void;
}

/** The bus subject that takes commands in their public shape. */
export const COMMANDS = "commands";

/** The bus subject that takes letters for one kind of actor. */
export function lettersTo(kind: string): string {
  return `actor:${kind}`;
}

/** Milliseconds to wait before trying something again. */
export function backoff(failures: number): number {
  return pauseAfter(failures, { first: 25, longest: 5000 });
}
