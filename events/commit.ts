import type { Fork } from "./fork.ts";
import type { Json, JsonObject } from "./json.ts";

/** A place in the whole log. It is opaque, but later positions sort after earlier ones as text. */
export type Position = string;

/**
 * JSON that shares its parts with some events. `[2]` stands for the data of the third, and `[2, "text"]` for one
 * field of it. Any other list holds, as its only item, a value that stands for itself.
 */
export type Sketch = Json;

/** What led to the next `events` events of a commit. With neither name, the actor went on by itself. */
export interface Cause {
  command?: string;
  id?: string;
  /** Who sent the command. */
  from?: string;
  /** The effect whose result this is, as `KEY@VERSION`. */
  effect?: string;
  /** The command's data or the effect's outcome, unless the events leave out more than 2 KiB of it. */
  given?: Sketch;
  events: number;
}

/** Calls are recorded as `safe` or `unsafe` to repeat. A `report` tells a parent how its child ended. */
export type EffectType = "safe" | "unsafe" | "timer" | "send" | "child" | "report";

/**
 * One move in the life of an effect. `park` is a child that has begun, or a call whose outcome is unknown. A
 * safe call goes back to wait for a host by `lose`, if its host died, or by `release`, if that gave it up.
 * They are tuples because every step writes three.
 */
export type Change =
  | [move: "open", key: string, type: EffectType, print: string]
  | [move: "start" | "stop" | "park" | "lose" | "release" | "close", key: string];

/** Where a stream came from. Its first commit holds this. */
export interface Origin {
  /** The parent's kind, and its effect that this child answers. */
  parent?: { kind: string; key: string; opened: number };
  /** Whose data the run holds. */
  subject?: string;
  fork?: Fork;
}

export interface StoredEvent {
  type: string;
  /** The version of the event's schema, when it is above 1. */
  v?: number;
  data: JsonObject;
  /** Fields of `data` that were too large to keep here, and the hash of each one's blob. */
  blobs?: Record<string, string>;
}

/** One atomic write to one stream. */
export interface Commit<Event = StoredEvent> {
  /** Random, so that two hosts which decide the same thing still cannot both win. */
  id: string;
  stream: string;
  /** The stream's version after this commit. It rises by one for each event, and by one if there are none. */
  version: number;
  kind: string;
  at: number;
  origin?: Origin;
  causes: Cause[];
  events: Event[];
  changes: Change[];
  /** The statechart's value afterwards. */
  state: Json;
  /** When the actor next needs a host: 0 for now, and absent while it only waits for others. */
  wake?: number;
  /** The bus subjects that its work is addressed to, where that work has not begun. */
  needs?: string[];
  /** The host that runs the actor's started calls, or that last drove it. */
  owner?: string;
  /** In a fork: the root that this commit was first made in. */
  copyOf?: string;
  /** It was made in another log. */
  isImported?: true;
}

export type Logged<Event = StoredEvent> = Commit<Event> & { position: Position };

export function versionBefore(commit: Commit<unknown>): number {
  return commit.version - Math.max(1, commit.events.length);
}
