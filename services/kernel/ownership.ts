import { CANCELLED, failed } from "../../commands/letter.ts";
import { isRecent } from "../../infra/clock/port.ts";
import type { Draft } from "./draft.ts";
import type { Host } from "./host.ts";
import { lose, settle } from "./inputs.ts";
import { type Entry, entriesIn, entryOf, isCall } from "./ledger.ts";

/** A safe call fails once this many hosts have died running it: it may be what kills them. */
const MOST_LOSSES = 10;
const MOST_STAND_INS = 100;
/** How long a call that was already taken over once is left with a host that has gone quiet. */
const SECOND_TAKEOVER_AFTER = 1000;

export interface Claim {
  /** The calls that this host may start once the commit is in the log. */
  started: string[];
  /** A subject that a call is waiting for, which nothing here serves. */
  unserved?: string;
  /** A call is waiting, and this host has no slot for it or no way to make it. */
  isBlocked?: boolean;
}

/**
 * Does for a draft what only a driving host may: takes over from a dead owner, fires the timers that are due,
 * and starts the calls that are waiting. `hasCalls` is whether this host is running any for the actor.
 */
export function claim(draft: Draft, host: Host, hasCalls: boolean): Claim {
  if (isOrphaned(draft, host, hasCalls)) {
    host.logger.info({ stream: draft.image.stream, owner: draft.image.owner }, "taking over");
    forEachOpen(draft, entriesIn(draft.image.ledger.running), (entry) => lose(draft, entry));
  }

  if (draft.image.ledger.timing.size > 0) fireTimers(draft);
  endHopelessCalls(draft);
  endUnservedCalls(draft, host);

  const { ledger, owner, quarantine } = draft.image;
  const isAnothers = ledger.running.size > 0 && owner !== host.presence.host;
  return isAnothers || quarantine ? { started: [] } : startCalls(draft, host);
}

/** The host that a commit names as owner. One that cannot do the actor's work stands back for one that can. */
export function ownerAfter(draft: Draft, { presence }: Host, made: Claim | undefined): string | undefined {
  const { owner, ledger } = draft.image;

  if (made?.started.length) return presence.host;
  if (ledger.running.size > 0) return owner;
  if (made && !made.isBlocked) return presence.host;
  return owner === presence.host || made ? undefined : owner;
}

function isOrphaned({ image, moment }: Draft, { presence }: Host, hasCalls: boolean): boolean {
  if (image.ledger.running.size === 0 || image.owner === undefined) return false;
  if (image.owner === presence.host) return !hasCalls;

  const liveness = presence.check(image.owner);
  if (liveness !== "suspect") return liveness === "dead";

  // Each further takeover waits twice as long, so that two hosts which doubt each other still finish.
  return entriesIn(image.ledger.running).every(
    ({ losses, startedAt }) =>
      losses === 0 || !isRecent(startedAt, moment.now, SECOND_TAKEOVER_AFTER * 2 ** (losses - 1)),
  );
}

function fireTimers(draft: Draft): void {
  const due = entriesIn(draft.image.ledger.timing).filter((timer) => Number(timer.print) <= draft.moment.now);

  due.sort((a, b) => Number(a.print) - Number(b.print));
  forEachOpen(draft, due, (timer) => settle(draft, timer, { status: "done", value: null }));
}

function endHopelessCalls(draft: Draft): void {
  const hopeless = waitingCalls(draft).filter((entry) => entry.stopped || entry.losses >= MOST_LOSSES);

  forEachOpen(draft, hopeless, (entry) => {
    const givenUp = failed("abandoned", `Its process died ${entry.losses} times while running it.`);
    settle(draft, entry, entry.stopped ? CANCELLED : givenUp);
  });
}

/** Its actor may at once ask for another, which may have no host either. */
function endUnservedCalls(draft: Draft, { bus }: Host): void {
  const missing = ({ key }: Entry): string | undefined => {
    const effect = draft.image.wanted.effects.get(key);
    return effect?.type === "call" && effect.isOptional && !bus.isServed(effect.to) ? effect.to : undefined;
  };

  for (let rounds = 0; rounds < MOST_STAND_INS && !draft.image.quarantine; rounds++) {
    const unserved = waitingCalls(draft).filter((entry) => missing(entry) !== undefined);
    if (unserved.length === 0) return;

    forEachOpen(draft, unserved, (entry) => {
      settle(draft, entry, failed("unserved", `Nothing serves ${missing(entry)}: it has no host, or no working key.`));
    });
  }
}

function startCalls(draft: Draft, { bus, slots, presence }: Host): Claim {
  const made: Claim = { started: [] };
  // What a host starts while others cannot hear it would be taken over at once.
  const isHeard = presence.check(presence.host) === "alive";

  for (const { key, stopped } of waitingCalls(draft)) {
    const effect = draft.image.wanted.effects.get(key);
    if (effect?.type !== "call" || stopped) continue;

    const isServed = bus.isServed(effect.to);
    if (!isServed) made.unserved = effect.to;

    if (isServed && isHeard && slots.take(draft.image.stream)) {
      draft.change(["start", key]);
      made.started.push(key);
    } else {
      made.isBlocked = true;
    }
  }

  return made;
}

function waitingCalls(draft: Draft): Entry[] {
  return entriesIn(draft.image.ledger.pending).filter(isCall);
}

/** Settling one effect may close or replace the next, or quarantine the actor. */
function forEachOpen(draft: Draft, entries: Entry[], visit: (entry: Entry) => void): void {
  for (const { key, opened, print } of entries) {
    const entry = entryOf(draft.image.ledger, key);
    if (entry?.opened === opened && entry.print === print && !draft.image.quarantine) visit(entry);
  }
}

/** Whether another host, which is alive, has the actor. */
export function isInOtherHands(owner: string | undefined, { presence }: Host): boolean {
  return owner !== undefined && owner !== presence.host && presence.check(owner) === "alive";
}
