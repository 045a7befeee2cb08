import type { AnyMachineSnapshot } from "xstate";
import type { Actor } from "../../actors/define.ts";
import { Table } from "../../actors/table.ts";
import type { Receipt } from "../../commands/letter.ts";
import type { Change, Commit, Origin, Position } from "../../events/commit.ts";
import type { BareEvent } from "../../events/envelope.ts";
import { EMPTY_LEDGER, type Ledger, record } from "./ledger.ts";
import { NOTHING_WANTED, relist, type Wanted } from "./wanted.ts";

/** All that is known of one actor at one version of its stream. It is immutable, and only a cache. */
export interface Image {
  actor: Actor;
  stream: string;
  version: number;
  position: Position;
  /** The id of the first commit. It keeps idempotency keys apart when a run's id is used again elsewhere. */
  birth: string;
  origin: Origin;
  /** The first event that its machine was given. */
  opening: (BareEvent & { at: number }) | undefined;
  owner: string | undefined;
  wake: number | undefined;
  state: AnyMachineSnapshot;
  wanted: Wanted;
  ledger: Ledger;
  /** The commands that it has taken, by id. */
  commands: Table<{ type: string | undefined; receipt: Receipt }>;
  /** Why the log has the actor in quarantine. */
  quarantine: string | undefined;
  /** Why today's code cannot go on from this history. `state` and `wanted` then mean nothing, unless it is at odds. */
  defect: string | undefined;
  /** The keys of the effects on which the log and the code disagree, where that is the whole defect. */
  atOdds: string[];
  isAbandoned: boolean;
}

export function blankImage(actor: Actor, stream: string, origin: Origin = {}): Image {
  return {
    actor,
    stream,
    version: 0,
    position: "",
    birth: "",
    origin,
    opening: undefined,
    owner: undefined,
    wake: undefined,
    state: actor.fold.initial,
    wanted: NOTHING_WANTED,
    ledger: EMPTY_LEDGER,
    commands: Table.empty(),
    quarantine: undefined,
    defect: undefined,
    atOdds: [],
    isAbandoned: false,
  };
}

/** Each step makes several copies. On Node 20 a spread of a spread is twenty times slower than this. */
function copyOf(image: Image): Image {
  return {
    actor: image.actor,
    stream: image.stream,
    version: image.version,
    position: image.position,
    birth: image.birth,
    origin: image.origin,
    opening: image.opening,
    owner: image.owner,
    wake: image.wake,
    state: image.state,
    wanted: image.wanted,
    ledger: image.ledger,
    commands: image.commands,
    quarantine: image.quarantine,
    defect: image.defect,
    atOdds: image.atOdds,
    isAbandoned: image.isAbandoned,
  };
}

export function withEvent(image: Image, { type, data }: BareEvent, at: number): Image {
  if (type === "actor.quarantined") return { ...image, quarantine: String(data.reason) };
  if (type === "actor.released") return { ...image, quarantine: undefined };
  if (type === "actor.abandoned") return abandoned(image, data);

  const event = { type, data, at };
  const next = copyOf(image);

  next.opening ??= event;
  next.state = image.actor.fold.next(image.state, event);
  return next;
}

/** Its machine is never asked again, so it is given the last word of one that was cancelled. */
function abandoned(image: Image, { error }: BareEvent["data"]): Image {
  const ending = { status: "done", value: "cancelled", output: { status: "cancelled", output: null, error } };
  const state = { ...image.state, ...ending } as AnyMachineSnapshot;

  return { ...image, state, wanted: NOTHING_WANTED, quarantine: undefined, defect: undefined, isAbandoned: true };
}

export function withWanted(image: Image): Image {
  const listing = image.state.status === "active" ? (image.actor.effects?.(image.state) ?? []) : [];
  const next = copyOf(image);

  next.wanted = relist(image.wanted, listing as Wanted["listing"]);
  return next;
}

/** Applies changes of the commit that follows `version`. */
export function withChanges(image: Image, changes: Change[], version: number, at: number): Image {
  const next = copyOf(image);

  for (const change of changes) next.ledger = record(next.ledger, change, version, at);
  return next;
}

/** Notes that a commit, whose events and changes are already folded in, is in the log. */
export function withCommit(image: Image, commit: Commit<unknown>, position: Position): Image {
  const { stream, version } = commit;
  const next = copyOf(image);

  for (const { id, command: type } of commit.causes) {
    if (id !== undefined) next.commands = next.commands.set(id, { type, receipt: { id, stream, version, position } });
  }

  next.version = version;
  next.position = position;
  next.owner = commit.owner;
  next.wake = commit.wake;
  next.birth ||= commit.id;
  return next;
}
