import type { AnyMachineSnapshot } from "xstate";
import type { Actor } from "../../actors/define.ts";
import { Table } from "../../actors/table.ts";
import type { Receipt } from "../../commands/letter.ts";
import { type Commit, type Origin, type Position, versionBefore } from "../../events/commit.ts";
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

export function withEvent(image: Image, { type, data }: BareEvent, at: number): Image {
  if (type === "actor.quarantined") return { ...image, quarantine: String(data.reason) };
  if (type === "actor.resumed") return { ...image, quarantine: undefined };
  if (type === "actor.abandoned") return abandoned(image, data);

  const event = { type, data, at };
  return { ...image, opening: image.opening ?? event, state: image.actor.fold.next(image.state, event) };
}

/** Its machine is never asked again, so it is given the last word of one that was cancelled. */
function abandoned(image: Image, { error }: BareEvent["data"]): Image {
  const ending = { status: "done", value: "cancelled", output: { status: "cancelled", output: null, error } };
  const state = { ...image.state, ...ending } as AnyMachineSnapshot;

  return { ...image, state, wanted: NOTHING_WANTED, quarantine: undefined, defect: undefined, isAbandoned: true };
}

export function withWanted(image: Image): Image {
  const listing = image.state.status === "active" ? (image.actor.effects?.(image.state) ?? []) : [];
  return { ...image, wanted: relist(image.wanted, listing as Wanted["listing"]) };
}

export function withChanges(image: Image, commit: Commit<unknown>): Image {
  const version = versionBefore(commit);
  const ledger = commit.changes.reduce((soFar, change) => record(soFar, change, version, commit.at), image.ledger);
  return { ...image, ledger };
}

/** Notes that a commit, whose events and changes are already folded in, is in the log. */
export function withCommit(image: Image, commit: Commit<unknown>, position: Position): Image {
  const { stream, version, owner, wake } = commit;

  let commands = image.commands;
  for (const { id, command: type } of commit.causes) {
    if (id !== undefined) commands = commands.set(id, { type, receipt: { id, stream, version, position } });
  }

  return { ...image, version, position, owner, wake, commands, birth: image.birth || commit.id };
}
