// What becomes of an actor whose history today's code does not fit.
import type { ReleaseLetter } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { idOf } from "../../events/address.ts";
import { messageOf } from "../../events/failure.ts";
import { REPORT } from "./changes.ts";
import type { Draft } from "./draft.ts";
import type { Image } from "./image.ts";
import { type Entry, entriesIn, entryOf } from "./ledger.ts";
import { printOf, typeOf } from "./wanted.ts";

export function quarantined({ stream }: Image, reason: string): Problem {
  const remedy = '"troupe release --help" has the ways out.';
  return new Problem("quarantined", `"${idOf(stream)}" is quarantined: ${reason}. ${remedy}`);
}

export function orQuarantine(draft: Draft, subject: string, work: () => void): Problem | undefined {
  try {
    work();
  } catch (error) {
    const reason = `it failed on ${subject}: ${messageOf(error)}`;
    if (!draft.image.quarantine) draft.note("actor.quarantined", { reason });
    return quarantined(draft.image, reason);
  }
}

/** Ends a quarantine, or gives the reason why not. */
export function release(draft: Draft, { how, from }: Pick<ReleaseLetter, "how" | "from">): Problem | undefined {
  const { defect, quarantine, atOdds } = draft.image;
  if (!defect && !quarantine) return;
  if (how === "abandon") return abandon(draft, from);

  if (defect) {
    const refusal = how === "reconcile" && atOdds.length > 0 ? reconcile(draft) : quarantined(draft.image, defect);
    if (refusal) return refusal;
  }

  draft.note("actor.released", {}, from);
  return orQuarantine(draft, "its next step", () => draft.decide({}, []));
}

/** Makes the log's open work match today's code, unless that could repeat or lose any. */
function reconcile(draft: Draft): Problem | undefined {
  const { stream, atOdds, ledger, wanted } = draft.image;
  const begun = atOdds.flatMap((key) => entryOf(ledger, key) ?? []).find(mayHaveBegun);

  if (begun) {
    const remedy = "Put back the code that it ran with, or abandon it.";
    return new Problem("refused", `"${begun.key}" of "${idOf(stream)}" has begun, and could happen twice. ${remedy}`);
  }

  for (const key of atOdds) {
    const effect = wanted.effects.get(key);

    if (entryOf(ledger, key)) draft.change(["close", key]);
    if (effect) draft.change(["open", key, typeOf(effect), printOf(effect)]);
  }
  draft.image = { ...draft.image, defect: undefined, atOdds: [] };
}

/** Ends an actor without asking its code. */
function abandon(draft: Draft, from: string | undefined): undefined {
  const { ledger, origin, defect, quarantine } = draft.image;
  const open = Object.values(ledger).flatMap(entriesIn);

  const unknown = open.filter((entry) => entry.type === "unsafe" && mayHaveBegun(entry)).map(({ key }) => `"${key}"`);
  const doubt = unknown.length > 0 ? ` The outcome of ${unknown.join(", ")} is unknown.` : "";
  const message = `It was abandoned in quarantine: ${quarantine ?? defect}.${doubt}`;

  draft.note("actor.abandoned", { error: { code: "abandoned", message } }, from);
  for (const { key } of open) draft.change(["close", key]);
  if (origin.parent) draft.change(["open", REPORT, "report", ""]);
}

function mayHaveBegun({ type, attempt }: Entry): boolean {
  return type === "child" || type === "send" || attempt > 0;
}
