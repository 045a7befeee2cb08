import type { Each, Effect, Effects } from "../../actors/effects.ts";
import { Table } from "../../actors/table.ts";
import type { EffectType } from "../../events/commit.ts";
import type { BareEvent } from "../../events/envelope.ts";
import { canonical } from "../../events/json.ts";
import { digest } from "./codec.ts";

export type AnyEffect = Effect<unknown, BareEvent>;
type Group = Each<unknown, BareEvent>;

/** The effects that an actor's code lists for a state. */
export interface Wanted {
  listing: Effects<unknown, BareEvent>;
  effects: Table<AnyEffect>;
}

export const NOTHING_WANTED: Wanted = { listing: [], effects: Table.empty() };

/** Takes in a new listing, in time that depends on the rows that changed and not on how many there are. */
export function relist(before: Wanted, listing: Wanted["listing"]): Wanted {
  let effects = before.effects;

  for (const effect of differing(before.listing, listing)) effects = effects.set(effect.key, undefined);

  for (const effect of differing(listing, before.listing)) {
    if (effects.get(effect.key)) throw new Error(`two effects have the key "${effect.key}"`);
    effects = effects.set(effect.key, effect);
  }

  return { listing, effects };
}

/** The effects of one listing, less those of rows that are the same in the other. */
function differing(listing: Wanted["listing"], other: Wanted["listing"]): AnyEffect[] {
  const effects: AnyEffect[] = [];

  for (const item of listing) {
    if (item.type !== "each") effects.push(item);
    else if (item.rows.size > 0) addChangedRows(effects, item, other);
  }
  return effects;
}

function addChangedRows(effects: AnyEffect[], group: Group, other: Wanted["listing"]): void {
  const twin = other.find((peer): peer is Group => peer.type === "each" && peer.name === group.name);

  for (const key of group.rows.changedSince(twin?.rows ?? Table.empty())) {
    const row = group.rows.get(key);
    if (row !== undefined) for (const effect of group.effectsOf(row, key)) effects.push(effect);
  }
}

export function typeOf(effect: AnyEffect): EffectType {
  if (effect.type !== "call") return effect.type;
  return effect.repeat === "safe" ? "safe" : "unsafe";
}

/** What the log keeps of an effect, so that changed code is noticed. */
export function printOf(effect: AnyEffect): string {
  switch (effect.type) {
    case "call":
      return digest(canonical([effect.to, (effect.essence ?? effect.input)()]), 8);
    case "send":
      return digest(canonical(effect.command), 8);
    case "child":
      return effect.kind;
    case "timer":
      if (!Number.isFinite(effect.at)) throw new Error(`timer "${effect.key}" needs a time in "at"`);
      return String(effect.at);
  }
}
