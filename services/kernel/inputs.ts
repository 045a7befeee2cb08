import { type CommandLetter, type Outcome, type ReleaseLetter, UNKNOWN } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import { explain, tryParse } from "../../commands/validation.ts";
import { idOf } from "../../events/address.ts";
import { messageOf } from "../../events/failure.ts";
import { lookUp } from "../../events/schemas.ts";
import type { Draft } from "./draft.ts";
import type { Image } from "./image.ts";
import { type Entry, entryOf } from "./ledger.ts";
import { orQuarantine, quarantined, release } from "./quarantine.ts";

/** News of an open effect. It is dropped if that effect has closed since. */
export type News = { key: string; opened: number } & (
  | { type: "result"; outcome: Outcome; attempt?: number; callTo?: string }
  /** A child has taken its start, or its stop, or a parent has taken a report. */
  | { type: "delivered"; stopped: boolean }
  /** A call is given back: its host is closing, or it was never sent. */
  | { type: "released"; attempt: number }
  /** A call was sent, and no answer came. */
  | { type: "lost"; attempt: number }
);

/** What waits in a mailbox. */
export type Input = CommandLetter | News | ReleaseLetter;

/** Folds one input into a draft, or gives the reason why not. */
export function take(draft: Draft, input: Input, newId: () => string): Problem | undefined {
  if (input.type === "release") return release(draft, input);
  if (draft.image.defect) return quarantined(draft.image, draft.image.defect);
  return input.type === "command" ? takeCommand(draft, input, newId) : takeNews(draft, input);
}

function takeCommand(draft: Draft, letter: CommandLetter, newId: () => string): Problem | undefined {
  const { stream, actor, state, quarantine, isAbandoned } = draft.image;
  const { type, id, data } = letter.command;

  const earlier = id === undefined ? undefined : draft.typeOf(id);
  if (earlier === type) return;
  if (earlier)
    return new Problem("refused", `The id "${id}" was used for another command there. Give this one its own.`);
  if (quarantine) return quarantined(draft.image, quarantine);

  if (isAbandoned) return new Problem("refused", `"${idOf(stream)}" was abandoned, and takes nothing more.`);

  const misdelivery = misdeliveryOf(draft.image, letter);
  if (misdelivery) return misdelivery;

  const schema = lookUp(actor.commands, type)?.schema;
  if (!schema) return new Problem("invalid", `Unknown command "${type}".${suggest(type, Object.keys(actor.commands))}`);

  const parsed = tryParse(schema, data);
  if (!parsed.success) return new Problem("invalid", `${type}: ${explain(parsed.error, schema, data)}`);

  try {
    const decision = actor.decide(state, { type, data: parsed.data }, draft.moment);
    if (!Array.isArray(decision)) return new Problem("refused", decision.refused);

    // A command that changes nothing is recorded only if its id could come again.
    if (decision.length > 0 || id !== undefined) {
      draft.decide({ command: type, id: id ?? newId(), from: letter.from, given: data }, decision);
    }
  } catch (error) {
    return new Problem("refused", `The ${actor.kind} could not take "${type}": ${messageOf(error)}`, { cause: error });
  }
}

function misdeliveryOf({ stream, actor, origin }: Image, letter: CommandLetter): Problem | undefined {
  if (letter.kind !== actor.kind) {
    return new Problem("refused", `"${idOf(stream)}" already names another ${actor.kind}. Choose a new id.`);
  }
  if (letter.origin?.parent && letter.origin.parent.opened !== origin.parent?.opened) {
    return new Problem("refused", `"${stream}" is an earlier child. Give a new child a new key.`);
  }
}

function takeNews(draft: Draft, news: News): Problem | undefined {
  const entry = entryOf(draft.image.ledger, news.key);
  if (entry?.opened !== news.opened) return;

  const isCurrent = !("attempt" in news) || news.attempt === entry.attempt;

  switch (news.type) {
    case "delivered":
      if (entry.phase !== "pending" || entry.stopped !== news.stopped) return;
      draft.change([entry.type === "report" ? "close" : "park", entry.key]);
      return;

    case "released":
      if (isCurrent && entry.phase === "running") draft.change(["release", entry.key]);
      return;

    case "lost":
      return isCurrent && entry.phase === "running" ? lose(draft, entry) : undefined;

    case "result":
      if (news.callTo !== undefined && !isCallTo(news.callTo, draft.image, entry)) return;

      // Any attempt's success counts. Its failure does not, once a later attempt has begun.
      if (news.outcome.status === "done") return settle(draft, entry, news.outcome);
      if (!isCurrent) return;
      if (news.outcome.status === "failed") return settle(draft, entry, news.outcome);
      return entry.phase === "running" ? leaveUnknown(draft, entry, news.outcome) : undefined;
  }
}

function isCallTo(subject: string, { wanted }: Image, { key }: Entry): boolean {
  const effect = wanted.effects.get(key);
  return effect?.type === "call" && effect.to === subject;
}

/** Nobody knows how a started call ended. A safe one may start again; an unsafe one never does. */
export function lose(draft: Draft, entry: Entry): Problem | undefined {
  if (entry.type === "unsafe") return leaveUnknown(draft, entry, UNKNOWN);
  draft.change(["lose", entry.key]);
}

function leaveUnknown(draft: Draft, entry: Entry, outcome: Outcome): Problem | undefined {
  const problem = settle(draft, entry, outcome);
  if (!problem && entryOf(draft.image.ledger, entry.key)) draft.change(["park", entry.key]);
  return problem;
}

/** A result cannot be refused, so an actor that throws on one is quarantined, with the effect still open. */
export function settle(draft: Draft, { key, opened }: Entry, outcome: Outcome): Problem | undefined {
  return orQuarantine(draft, `the result of "${key}"`, () => {
    const { wanted, state } = draft.image;
    const decision = wanted.effects.get(key)?.settle(outcome, state, draft.moment) ?? [];

    draft.decide({ effect: `${key}@${opened}`, given: outcome }, decision, {
      key,
      mayStay: outcome.status === "unknown",
    });
  });
}
